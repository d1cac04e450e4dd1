import { sql, type SQLWrapper } from 'drizzle-orm';
import { MAX_BODY_BYTES, MAX_EVENTS_PER_BATCH } from '@/domain/limits';
import type { ArrivedEvent } from '@/server/connectors/webhooks/webhook';
import { perContext, signalWork, type Context } from '../context';
import { levelOf } from '../destinations/levels';
import { EVENT_COLUMNS, eventRows } from '../events/insert';
import { createGroupCommit } from '../group-commit';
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

/**
 * One statement, since each round trip delays a whole group. It takes no destination's lock, so a long
 * batch or a change of settings never delays a sender. An event that the endpoint has is left out.
 */
async function insertArrivals(
  ctx: Context,
  { slug, destinations }: OpenEndpoint,
  arrivals: Arrival[],
): Promise<Map<Arrival, StoredEvent[]>> {
  const ofEachEvent = (read: (arrival: Arrival) => string): SQLWrapper =>
    sql.param(arrivals.flatMap((arrival) => arrival.events.map(() => read(arrival))));
  const secretIds = ofEachEvent(({ secretId }) => secretId);
  const retryHeaders = ofEachEvent((arrival) => JSON.stringify(arrival.retryHeaders));
  // Stored in order of identity, so that two processes with the same events cannot wait for each other.
  const rows = await ctx.db.execute<{ place: number }>(sql`
    with arrived as (
      select nextval('events_key_seq') as key, * from (${eventRows(arrivals.flatMap(({ events }) => events))}) given
    ), stored as (
      insert into events (key, endpoint, ${EVENT_COLUMNS})
      select key, ${slug}, ${EVENT_COLUMNS} from arrived order by id, source, key
      on conflict (id, source, endpoint) where endpoint is not null do nothing
      returning key
    ), created as (
      select key, place, type, size from arrived where (key in (select key from stored)) is true
    ), routed as (
      insert into routings (event_key, destination, sensitivity)
      select key, slug, ${levelOf(sql`sensitivity`, sql`sensitivity_rules`, sql`created.type`)}
      from created, destinations where slug = any(${sql.param(destinations)}::text[])
    ), queued as (
      insert into deliveries (event_key, destination) select key, unnest(${sql.param(destinations)}::text[]) from created
    ), noted as (
      insert into requests (event_key, duplicate, body_differs, size_bytes, secret_id, retry_headers)
      select key, false, false, size, (${secretIds}::text[])[place + 1], (${retryHeaders}::text[])[place + 1] from created
    )
    select place from created`);

  const created = new Set(rows.map(({ place }) => place));
  let place = 0;
  const describe = ({ source, id }: ArrivedEvent): StoredEvent => ({
    source,
    id,
    status: created.has(place++) ? 'created' : 'duplicate',
  });
  return new Map(arrivals.map((arrival) => [arrival, arrival.events.map(describe)]));
}

/** These arrivals all go one way. Gives null for each that there is no room for. */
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

  const results = await insertArrivals(ctx, endpoint, admitted);
  const added = [...results.values()].flat().filter(({ status }) => status === 'created').length;
  backlog.waiting += added;
  if (added > 0) signalWork(ctx);
  return arrivals.map((arrival) => results.get(arrival) ?? null);
}

const committerOf = perContext((ctx) =>
  createGroupCommit((arrivals: Arrival[]) => commitArrivals(ctx, arrivals), {
    keyOf: ({ endpoint }) => [endpoint.slug, ...endpoint.destinations].join(),
    shareOf: (arrival) =>
      Math.max(arrival.events.length / MAX_EVENTS_PER_BATCH, arrival.sizeBytes / MAX_BODY_BYTES),
  }),
);

/** Returns only after the commit. Null when too much is waiting, and then nothing was stored. */
export function storeArrival(ctx: Context, arrival: Arrival): Promise<StoredEvent[] | null> {
  return committerOf(ctx)(arrival);
}
