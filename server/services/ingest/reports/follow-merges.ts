import { sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { can, type Actor } from '@/domain/access/abilities';
import { reaches } from '@/domain/access/limits';
import type { Report } from '@/domain/events/report';
import { rowsTable } from '../../platform/bulk';

/**
 * Readdresses, in place, the reports that name a merged placeholder. One whose dead letter is still
 * there stays with it, and so does one from a person who could not have named the other destination.
 */
export async function followMerges(db: Queryable, actor: Actor, reports: Report[]): Promise<void> {
  if (reports.length === 0) return;
  const named = reports.map(({ destination, event: { source, id } }, position) => ({
    position,
    destination,
    source,
    id,
  }));
  const columns = { position: 'int', destination: 'text', source: 'text', id: 'text' } as const;
  const rows = await db.execute<{ position: number; slug: string; team: string }>(sql`
    select r.position, t.slug, t.team from ${rowsTable(named, columns)}
    join destinations p on p.slug = r.destination
    join destinations t on t.slug = p.merged_into
    where (select id from dead_letters where (event_id, source, destination) = (r.id, r.source, r.destination)) is null`);
  for (const { position, slug, team } of rows) {
    const report = reports[position];
    if (
      report &&
      (actor.kind === 'service' || (can(actor, 'operate', team) && reaches(actor, slug)))
    ) {
      report.mergedFrom = report.destination;
      report.destination = slug;
    }
  }
}
