import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import type { Report } from '@/domain/events/report';
import { findKeyText } from '@/domain/payloads/record-key';
import type { Collected } from '@/server/connectors/broker';
import { rowsTable } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';
import { loadKey, markOf } from './keep-apart';

interface Entry {
  message: Collected;
  report: Report;
}

/**
 * Records with one key are replayed in order. A key may be personal data and an ordering key is shown
 * to everyone, so that is a keyed digest of it.
 */
export async function orderByKeys(
  db: Queryable,
  records: { message: Pick<Collected, 'headers'>; report: Report }[],
): Promise<void> {
  let secret: string | undefined;
  for (const { message, report } of records) {
    const key = findKeyText(message.headers, 'exact');
    if (key === undefined) continue;
    secret ??= await loadKey(db);
    report.event.orderingKey = `key~${markOf(secret, 'key', sha256(key))}`;
  }
}

/**
 * Leaves out the records that were stored before, wherever their items are now. A record that tells
 * of an event with another id, as a failed replay does, is known by its place, which its attempt keeps.
 */
export async function dropReadBefore(db: Queryable, page: Entry[]): Promise<Entry[]> {
  if (page.length === 0) return page;
  const rows = page.map(({ message, report }, position) => {
    const { source, id } = report.event;
    if (id !== message.id) report.place = message.id ?? undefined;
    return { position, source, id, place: report.place };
  });
  const known = await db.execute<{ position: number }>(sql`
    select r.position
    from ${rowsTable(rows, { position: 'int', source: 'text', id: 'text', place: 'text' })}, lateral (
      select from dead_letters d
      where (d.event_id, d.source) = (r.id, r.source) and (r.place is null or exists (
        select from attempts a where a.event_key = d.event_key and a.row_key = r.place))
      limit 1) found`);
  const positions = new Set(known.map(({ position }) => position));
  return page.filter((_, position) => !positions.has(position));
}
