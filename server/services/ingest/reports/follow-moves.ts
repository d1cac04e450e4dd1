import { sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import type { Report } from '@/domain/events/report';
import { rowsTable } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';

/** Whether any item was moved out of the destination with this slug. */
export function hasMovesFrom(slug: SQL): SQL {
  return sql`(select id from dead_letters where moved_from = ${slug} order by moved_from limit 1) is not null`;
}

/** Few have any, and this is far quicker than to ask for each report. */
async function haveMoves(db: Queryable, reports: Report[]): Promise<boolean> {
  const slugs = [...new Set(reports.map(({ destination }) => destination))].map((slug) => ({
    slug,
  }));
  const found = await db.execute(sql`
    select from ${rowsTable(slugs, { slug: 'text' })} where ${hasMovesFrom(sql`r.slug`)} limit 1`);
  return found.length > 0;
}

/**
 * Whoever filled a placeholder goes on naming it. So a report of an event that was moved out of one
 * is readdressed, in place, to where its dead letter now is. Another body is another event. Any other
 * destination may really have failed it since, so there only a repeat of a stored failure follows.
 */
export async function followMoves(db: Queryable, reports: Report[]): Promise<void> {
  if (reports.length === 0 || !(await haveMoves(db, reports))) return;
  const named = reports.map(({ destination, event: { source, id }, failure }, position) => ({
    position,
    destination,
    source,
    id,
    status: failure.status,
    message: failure.message,
    at: failure.lastAttemptAt,
  }));
  const columns = {
    position: 'int',
    destination: 'text',
    source: 'text',
    id: 'text',
    status: 'int',
    message: 'text',
    at: 'timestamptz',
  } as const;
  const rows = await db.execute<{ position: number; destination: string; hash: Buffer }>(sql`
    select r.position, d.destination, bodies.hash from ${rowsTable(named, columns)}
    join destinations p on p.slug = r.destination
    cross join lateral (
      select * from dead_letters
      where (event_id, source, moved_from) = (r.id, r.source, r.destination) offset 0
    ) d
    cross join lateral (
      select sha256 as hash from events where key = d.event_key
      union all select sha256 from revisions where dead_letter_id = d.id
    ) bodies
    where p.url is null or exists (
      select from attempts a where (a.event_key, a.destination) = (d.event_key, d.destination) and a.origin = 'reported'
        and (a.status, a.message) is not distinct from (r.status, r.message) and coalesce(a.at = r.at, true))`);
  for (const { position, destination, hash } of rows) {
    const report = reports[position];
    const body = report?.event.body;
    if (report && (!body || sha256(body).equals(hash))) report.destination = destination;
  }
}
