import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import type { Header } from '@/domain/header';
import { deriveWebhookId } from '@/server/connectors/http/request-headers';
import { rowsTable } from '../bulk';
import { sha256 } from '../hash';

export interface NewEvent {
  /** From `withNewIds`. */
  key: number;
  endpoint: string | null;
  source: string;
  id: string;
  type: string | null;
  time: Date | null;
  orderingKey: string | null;
  headers: Header[];
  body: Uint8Array;
}

/** Gives the keys of the events stored: one that its endpoint already has is left out. */
export async function insertEvents(tx: Transaction, events: NewEvent[]): Promise<Set<number>> {
  const rows = events.map((event) => ({
    ...event,
    webhookId: deriveWebhookId(event, event.headers),
    sha256: sha256(event.body),
  }));
  const table = rowsTable(rows, {
    key: 'bigint',
    endpoint: 'text',
    source: 'text',
    id: 'text',
    type: 'text',
    time: 'timestamptz',
    orderingKey: 'text',
    webhookId: 'text',
    headers: 'text',
    body: 'bytea',
    sha256: 'bytea',
  });
  // In order of identity, so that two processes with the same events cannot wait for each other.
  const stored = await tx.execute<{ key: string }>(sql`
    insert into events (key, endpoint, source, id, type, time, ordering_key, webhook_id, headers, body, sha256)
    select * from ${table} order by id, source, endpoint, key
    on conflict (id, source, endpoint) where endpoint is not null do nothing
    returning key`);
  return new Set(stored.map(({ key }) => Number(key)));
}
