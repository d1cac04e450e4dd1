import { randomBytes } from 'node:crypto';
import type { CollectorKind } from '@/domain/brokers/registry';
import type { Category } from '@/domain/causes/category';
import type { Connection } from '@/server/connectors/broker';
import { createCheckedLookup } from '@/server/connectors/http/lookup';

export interface Delivered {
  body: string;
  /** Where the broker has headers, those that are text. */
  headers: Record<string, unknown>;
}

/** What a consumer does with each message. It fails them all until a test says otherwise. */
export function createConsumer() {
  const consumer = {
    accepts: (_body: string) => false,
    processed: [] as Delivered[],
    failedCount: 0,
    /** Whether it succeeded. */
    handle(message: Delivered) {
      const succeeds = consumer.accepts(message.body);
      if (succeeds) consumer.processed.push(message);
      else consumer.failedCount += 1;
      return succeeds;
    },
  };
  return consumer;
}

/**
 * An application with a queue of its own, a real consumer, and a place where its failures end up.
 * Where the kind has discovery, all its fixtures are on one server, with the same URL and credentials,
 * and the name of the queue in `settings` starts with `origin`.
 */
export interface Fixture {
  /** A collector's settings, with the credentials apart. */
  settings: Omit<Connection, 'lookup'> & { kind: CollectorKind };
  /** The queue that the consumer reads, or the URL at which it takes replays. */
  origin: string;
  cause: { category: Category; title: RegExp };
  consumer: ReturnType<typeof createConsumer>;
  publish(bodies: string[]): Promise<void>;
  /** Puts a dead message there that is no JSON, with whatever else can be wrong with it. */
  spoil(): Promise<Buffer>;
  countDead(): Promise<number>;
  /** Where the kind has discovery: deletes the queue in `settings`. Left out if the test server cannot. */
  removeQueue?(): Promise<void>;
  close(): Promise<void>;
}

export function uniqueName(prefix: string) {
  return `${prefix}_${randomBytes(5).toString('hex')}`;
}

/** A server's URL, with its credentials taken out as a collector's are. */
export function splitUrl(withCredentials: string) {
  const url = new URL(withCredentials);
  const { username, password } = url;
  url.username = '';
  url.password = '';
  return { url: url.href, credentials: { ...(username && { username }), password } };
}

export function connectionTo(
  fixture: Pick<Fixture, 'settings'>,
  change: Partial<Connection> = {},
): Connection {
  return { ...fixture.settings, lookup: createCheckedLookup(), ...change };
}

/** Bodies that a careless reader would change. Sidekiq's are arguments, as Ruby writes them. */
export function sampleOrders(count: number, kind?: CollectorKind) {
  return Array.from({ length: count }, (_, n) =>
    kind === 'sidekiq'
      ? `[{"id":"o${n}","ledger":9007199254740993,"fee":2.0}]`
      : `{"id":"o${n}", "ledger":9007199254740993,"fee":2.50}`,
  );
}

/** What a reader says of a backlog of this size. Pub/Sub's API does not tell. */
export function backlogOf(kind: CollectorKind, count: number) {
  return kind === 'pubsub' ? null : count;
}
