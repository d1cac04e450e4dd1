import { hash } from 'node:crypto';
import { sql, type Param } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { EventFields } from '@/domain/events/report';
import { deriveWebhookId } from '@/server/connectors/http/request-headers';
import { toIso } from '../platform/clock';

type NewEvent = EventFields & { body: Uint8Array };

/**
 * One array for each of source, id, type, time, ordering key, webhook id, headers, hash, size and the
 * end of the body. The bodies come as one value, which is read far faster than an array of them.
 */
export function toEventArrays(events: NewEvent[]): { arrays: Param[]; bodies: Buffer } {
  let end = 0;
  const readers: ((event: NewEvent) => string | number | null)[] = [
    ({ source }) => source,
    ({ id }) => id,
    ({ type }) => type,
    ({ time }) => toIso(time),
    ({ orderingKey }) => orderingKey,
    (event) => deriveWebhookId(event, event.headers),
    ({ headers }) => JSON.stringify(headers),
    ({ body }) => hash('sha256', body),
    ({ body }) => body.length,
    ({ body }) => (end += body.length),
  ];
  return {
    arrays: readers.map((read) => sql.param(events.map(read))),
    bodies: Buffer.concat(events.map(({ body }) => body)),
  };
}

/** Stores events that came in reports, under keys from `nextId`. */
export async function insertReportedEvents(
  tx: Transaction,
  events: (NewEvent & { key: number })[],
): Promise<void> {
  const { arrays, bodies } = toEventArrays(events);
  const [sources, ids, types, times, orderingKeys, webhookIds, headers, hashes, sizes, ends] =
    arrays;
  await tx.execute(sql`
    insert into events (key, source, id, type, time, ordering_key, webhook_id, headers, sha256, body)
    select key, source, id, type, time, ordering_key, webhook_id, headers,
      decode(hash, 'hex'), substring(${bodies}::bytea from last - size + 1 for size)
    from unnest(${sql.param(events.map(({ key }) => key))}::bigint[], ${sources}::text[], ${ids}::text[], ${types}::text[],
      ${times}::timestamptz[], ${orderingKeys}::text[], ${webhookIds}::text[], ${headers}::text[], ${hashes}::text[],
      ${sizes}::int[], ${ends}::int[]) as given(key, source, id, type, time, ordering_key, webhook_id, headers, hash, size, last)`);
}
