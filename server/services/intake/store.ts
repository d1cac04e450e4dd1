import { and, eq, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { events } from '@/db/schema';
import { MAX_BODY_BYTES, MAX_EVENTS_PER_BATCH } from '@/domain/limits';
import { Problem } from '@/domain/problem';
import type { ArrivedEvent } from '@/server/connectors/webhooks/webhook';
import { rowsTable, withNewIds } from '../bulk';
import { perContext, signalWork, type Context } from '../context';
import { levelOf } from '../destinations/levels';
import { insertEvents, type NewEvent } from '../events/insert';
import { createGroupCommit } from '../group-commit';
import { sha256 } from '../hash';
import { readBacklog } from './backlog';
import type { OpenEndpoint } from './find-endpoint';

/** One authentic request. Its events are stored together or not at all. */
export interface Arrival {
  endpoint: OpenEndpoint;
  events: ArrivedEvent[];
  sizeBytes: number;
  secretId: string;
  retryHeaders: [string, string][];
}

export interface StoredEvent {
  source: string;
  id: string;
  status: 'created' | 'duplicate';
}

interface Entry {
  arrival: Arrival;
  event: NewEvent;
}

/** Routings, deliveries and requests in one statement, since each round trip delays a whole group. */
async function insertWork(tx: Transaction, entries: Entry[], created: Set<number>): Promise<void> {
  const routes = entries
    .filter(({ event }) => created.has(event.key))
    .flatMap(({ arrival, event: { key, type } }) =>
      arrival.endpoint.destinations.map((destination) => ({ key, type, destination })),
    );
  const requests = entries.map(({ arrival: { secretId, retryHeaders }, event }) => ({
    ...event,
    secretId,
    retryHeaders,
    sizeBytes: event.body.length,
    // Set for a duplicate only.
    sha256: created.has(event.key) ? null : sha256(event.body).toString('hex'),
  }));
  const requestTable = rowsTable(requests, {
    key: 'bigint',
    endpoint: 'text',
    source: 'text',
    id: 'text',
    sha256: 'text',
    sizeBytes: 'int',
    secretId: 'text',
    retryHeaders: 'text',
  });
  await tx.execute(sql`
    with routes as (select * from ${rowsTable(routes, { key: 'bigint', type: 'text', destination: 'text' })}),
    routed as (
      insert into routings (event_key, destination, sensitivity)
      select key, slug, ${levelOf(sql`sensitivity`, sql`sensitivity_rules`, sql`routes.type`)}
      from routes join destinations on slug = destination),
    queued as (insert into deliveries (event_key, destination) select key, destination from routes)
    insert into requests (event_key, duplicate, body_differs, size_bytes, secret_id, retry_headers)
    select coalesce(original.key, r.key), r.sha256 is not null,
      coalesce(original.sha256 <> decode(r.sha256, 'hex'), false), size_bytes, secret_id, retry_headers
    from ${requestTable} left join lateral (
      select e.key, e.sha256 from events e
      where r.sha256 is not null and (e.id, e.source, e.endpoint) = (r.id, r.source, r.endpoint)
      limit 1
    ) original on true`);
}

/** Takes no destination's lock, so a long batch or a change of settings never delays a sender. */
async function insertArrivals(
  tx: Transaction,
  arrivals: Arrival[],
): Promise<Map<Arrival, StoredEvent[]>> {
  const pairs = arrivals.flatMap((arrival) => arrival.events.map((event) => ({ arrival, event })));
  const entries = (await withNewIds(tx, events, 'key', pairs)).map(({ id: key, row }) => ({
    arrival: row.arrival,
    event: { ...row.event, key, endpoint: row.arrival.endpoint.slug },
  }));
  const created = await insertEvents(
    tx,
    entries.map(({ event }) => event),
  );
  await insertWork(tx, entries, created);

  const results = new Map(arrivals.map((arrival) => [arrival, [] as StoredEvent[]]));
  for (const { arrival, event } of entries) {
    const status = created.has(event.key) ? 'created' : 'duplicate';
    results.get(arrival)?.push({ source: event.source, id: event.id, status });
  }
  return results;
}

/** These arrivals are all at one endpoint. Gives null for each that there is no room for. */
async function commitArrivals(
  ctx: Context,
  arrivals: Arrival[],
): Promise<(StoredEvent[] | null)[]> {
  const endpoint = arrivals.at(-1)?.endpoint;
  if (!endpoint) return [];
  const arriving = arrivals.reduce((sum, arrival) => sum + arrival.events.length, 0);
  const backlog = await readBacklog(ctx, endpoint, arriving);
  // A batch may pass the bound, or one that is larger than the bound could never be taken.
  let room = endpoint.maxWaiting - backlog.waiting;
  const admitted = arrivals.filter((arrival) => {
    const fits = room > 0;
    room -= arrival.events.length;
    return fits;
  });
  if (admitted.length === 0) return arrivals.map(() => null);

  const results = await ctx.db.transaction((tx) => insertArrivals(tx, admitted));
  const added = [...results.values()].flat().filter(({ status }) => status === 'created').length;
  backlog.waiting += added;
  if (added > 0) signalWork(ctx);
  return arrivals.map((arrival) => results.get(arrival) ?? null);
}

const committerOf = perContext((ctx) =>
  createGroupCommit((arrivals: Arrival[]) => commitArrivals(ctx, arrivals), {
    keyOf: ({ endpoint }) => endpoint.slug,
    shareOf: (arrival) =>
      Math.max(arrival.events.length / MAX_EVENTS_PER_BATCH, arrival.sizeBytes / MAX_BODY_BYTES),
  }),
);

/**
 * Where nobody chose a bearer sender's id, the one found may be a resource's and not the event's. A
 * second type under one id shows that, and acknowledging it as a duplicate would lose an event.
 */
export async function refuseReusedId(
  ctx: Context,
  { endpoint, events: [event] }: Arrival,
): Promise<void> {
  if (endpoint.scheme !== 'bearer' || endpoint.idFrom !== null || !event) return;
  const [first] = await ctx.db
    .select({ type: events.type })
    .from(events)
    .where(
      and(
        eq(events.id, event.id),
        eq(events.source, event.source),
        eq(events.endpoint, endpoint.slug),
      ),
    );
  if (first?.type === event.type) return;
  throw new Problem(
    'conflict',
    'An event of another type already has this id. Give each event an id of its own, and set the endpoint’s idFrom to it.',
  );
}

/** Returns only after the commit. Null when too much is waiting, and then nothing was stored. */
export function storeArrival(ctx: Context, arrival: Arrival): Promise<StoredEvent[] | null> {
  return committerOf(ctx)(arrival);
}
