import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import postgres from 'postgres';
import type { Caller } from '@/test/support/client';
import { createDatabase, startCluster } from '@/test/support/cluster';
import { endpointFor } from '@/test/support/ledger';
import { startLossyProxy } from '@/test/support/lossy-proxy';
import { signInAdmin } from '@/test/support/process';
import { startFleet, type Fleet } from './fleet';
import {
  CAPPED,
  chooseCap,
  createDraw,
  DESTINATIONS,
  SLUGS,
  TIMEOUT_MS,
  type Draw,
  type PlannedEvent,
} from './plan';
import { startFaultyReceiver, type FaultyReceiver } from './receiver';
import { createSender, type Sender } from './sender';

type Proxy = Awaited<ReturnType<typeof startLossyProxy>>;
export type Query = <Row>(text: string, ...values: (string | number)[]) => Promise<Row[]>;

export interface RigOptions {
  seed: number;
  events: number;
  /** The server's entry file. */
  command: string;
}

/** Nixie and everything around it, all on loopback and all this run's own. */
export interface Rig {
  draw: Draw;
  cap: number;
  token: string;
  cluster: Awaited<ReturnType<typeof startCluster>>;
  /** One web process and one worker reach the database this way. */
  databaseProxy: Proxy;
  receiverProxy: Proxy;
  fleet: Fleet;
  sender: Sender;
  receiver: FaultyReceiver;
  /** Straight to the store. It waits out a crash. */
  query: Query;
  close(): Promise<void>;
}

const QUERY_TRIES = 100;
/** The SQLSTATE class of a server that is stopping or starting. */
const SERVER_AWAY = '57';

function createQuery(client: postgres.Sql): Query {
  return async <Row>(text: string, ...values: (string | number)[]) => {
    for (let tries = 1; ; tries += 1) {
      try {
        return [...(await client.unsafe(text, values))] as Row[];
      } catch (error) {
        const isOurs =
          error instanceof postgres.PostgresError && !error.code.startsWith(SERVER_AWAY);
        if (isOurs || tries === QUERY_TRIES) throw error;
        await delay(200);
      }
    }
  };
}

async function configure(admin: Caller, receiverUrl: string, cap: number): Promise<void> {
  async function create(path: string, body: object): Promise<void> {
    const { status, bytes } = await admin.post(path, body);
    if (status !== 201) throw new Error(`POST ${path} was refused: ${bytes}`);
  }

  for (const slug of SLUGS) {
    const { idempotent, maxAttempts } = DESTINATIONS[slug];
    await create('/destinations', {
      slug,
      kind: 'http',
      url: new URL(slug, receiverUrl).href,
      idempotent,
      maxRatePerSecond: slug === CAPPED ? cap : null,
      concurrency: 100,
      timeoutMs: TIMEOUT_MS,
      retry: { maxAttempts, baseDelayMs: 50, maxDelayMs: 200 },
    });
    await create('/endpoints', endpointFor(slug));
  }
}

export async function startRig({ seed, events, command }: RigOptions): Promise<Rig> {
  const stops: (() => unknown)[] = [];
  async function close(): Promise<void> {
    for (const stop of stops.splice(0).reverse()) await stop();
  }

  try {
    const dataDir = mkdtempSync(join(tmpdir(), 'nixie-chaos-data-'));
    const removeDataDir = (): void => rmSync(dataDir, { recursive: true, force: true });
    process.once('exit', removeDataDir);
    stops.push(removeDataDir);
    const cluster = await startCluster({ durable: true });
    stops.push(cluster.stop);
    const { url } = await createDatabase(cluster.url);
    const client = postgres(url, { max: 2, backoff: () => 0.2, onnotice: () => {} });
    stops.push(() => client.end({ timeout: 0 }));
    const databaseProxy = await startLossyProxy(url);
    stops.push(databaseProxy.close);

    const planned = new Map<string, PlannedEvent>();
    const receiver = await startFaultyReceiver(planned);
    stops.push(receiver.close);
    const receiverProxy = await startLossyProxy(receiver.url);
    stops.push(receiverProxy.close);

    const fleet = await startFleet({ command, dataDir, databaseUrls: [url, databaseProxy.url] });
    stops.push(fleet.close);
    const admin = await signInAdmin(fleet.members('web')[0].running.url);
    const { token } = admin;
    const cap = chooseCap(events);
    await configure(admin, receiverProxy.url, cap);

    const draw = createDraw(seed);
    const sender = createSender({ draw, fleet, token, planned });
    stops.push(sender.close);
    const query = createQuery(client);
    const parts = { cluster, databaseProxy, receiverProxy, fleet, sender, receiver };
    return { ...parts, draw, cap, token, query, close };
  } catch (error) {
    await close();
    throw error;
  }
}
