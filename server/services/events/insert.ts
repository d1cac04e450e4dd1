import { hash } from 'node:crypto';
import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { Header } from '@/domain/header';
import { deriveWebhookId } from '@/server/connectors/http/request-headers';
import { rowsTable } from '../bulk';

export interface NewEvent {
  source: string;
  id: string;
  type: string | null;
  time: Date | null;
  orderingKey: string | null;
  headers: Header[];
  body: Uint8Array;
}

/** The columns of `events` that `eventRows` gives, beside `place` (from 0) and the body's `size`. */
export const EVENT_COLUMNS = sql`source, id, type, time, ordering_key, webhook_id, headers, sha256, body`;

/** A query for events as rows. The bodies travel as one value, which is read far faster than an array. */
export function eventRows(events: NewEvent[]): SQL {
  let end = 0;
  const rows = events.map((event, place) => ({
    place,
    source: event.source,
    id: event.id,
    type: event.type,
    time: event.time,
    orderingKey: event.orderingKey,
    webhookId: deriveWebhookId(event, event.headers),
    headers: event.headers,
    sha256: hash('sha256', event.body),
    size: event.body.length,
    end: (end += event.body.length),
  }));
  const table = rowsTable(rows, {
    place: 'int',
    source: 'text',
    id: 'text',
    type: 'text',
    time: 'timestamptz',
    orderingKey: 'text',
    webhookId: 'text',
    headers: 'text',
    sha256: 'text',
    size: 'int',
    end: 'int',
  });
  const bodies = Buffer.concat(events.map(({ body }) => body));
  return sql`
    select place, size, source, id, type, time, ordering_key, webhook_id, headers, decode(sha256, 'hex') as sha256,
      substring(${bodies}::bytea from "end" - size + 1 for size) as body
    from ${table}`;
}

/** Stores events that came in reports, under keys from `withNewIds`. */
export async function insertReportedEvents(
  tx: Transaction,
  events: (NewEvent & { key: number })[],
): Promise<void> {
  const keys = sql.param(events.map(({ key }) => key));
  await tx.execute(sql`
    insert into events (key, ${EVENT_COLUMNS})
    select (${keys}::bigint[])[place + 1], ${EVENT_COLUMNS} from (${eventRows(events)}) given`);
}
