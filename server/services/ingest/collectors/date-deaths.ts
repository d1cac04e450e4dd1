import { sql } from 'drizzle-orm';
import type { Report } from '@/domain/events/report';
import type { Locked } from '../../destinations/lock';
import { itemOfRow } from '../../lifecycle/items/reference';
import { rowsTable } from '../../platform/bulk';

/**
 * A replay takes its job out of the dead set. So a death that is new to Nixie came after the last send,
 * though a worker's slow clock may date it before, where it would pass for history and reopen nothing.
 * Such a one is dated just after the send, and keeps its own time as its start, to be known if read again.
 */
export async function dateDeaths(
  { tx, destination }: Locked,
  reports: Report[],
): Promise<Report[]> {
  const deaths = reports.map(({ event: { source, id }, failure }, position) => ({
    position,
    source,
    id,
    diedAt: failure.lastAttemptAt,
  }));
  const isReported = sql`(a.event_key, a.destination, a.origin) = (d.event_key, d.destination, 'reported')`;
  const early = await tx.execute<{ position: number; atMs: number }>(sql`
    select r.position, floor(1000 * extract(epoch from coalesce(
      (select min(a.at) from attempts a where ${isReported} and a.first_at = r.died_at),
      d.sent_at + interval '1 millisecond')))::float8 as "atMs"
    from ${rowsTable(deaths, { position: 'int', source: 'text', id: 'text', diedAt: 'timestamptz' })}, lateral (
      select event_key, destination, greatest(last_send_at, (
        select max(s.sent_at) from deliveries s
        where (s.event_key, s.destination) = (item.event_key, item.destination))) as sent_at
      from ${itemOfRow(destination.slug)} item limit 1) d
    where r.died_at <= d.sent_at
      and not exists (select from attempts a where ${isReported} and a.at = r.died_at)`);
  const dates = new Map(early.map(({ position, atMs }) => [position, new Date(atMs)]));
  return reports.map((report, position) => {
    const lastAttemptAt = dates.get(position);
    if (!lastAttemptAt) return report;
    // The replay has been counted as the try.
    const dated = { attempts: 0, firstAttemptAt: report.failure.lastAttemptAt, lastAttemptAt };
    return { ...report, failure: { ...report.failure, ...dated } };
  });
}
