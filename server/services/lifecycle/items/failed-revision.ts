import { sql } from 'drizzle-orm';
import type { DeadLetterRow } from '@/db/schema';
import type { Report } from '@/domain/events/report';
import type { Locked } from '../../destinations/lock';
import { idsOf, isAnyOf } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';
import { SENT_REVISION } from '../lineage';

/**
 * Which revision a report is about: the latest that was sent, unless it carries the body of the current one.
 * A correction that is only saved cannot have failed.
 */
export async function loadFailedRevisions(
  { tx }: Locked,
  items: DeadLetterRow[],
): Promise<(item: DeadLetterRow, report: Report) => number> {
  const ids = idsOf(items.filter(({ revision }) => revision > 0));
  if (ids.length === 0) return () => 0;
  const rows = await tx.execute<{ id: number; sent: number; newBody: string | null }>(sql`
    select d.id::float8, sent, (
        select encode(r.sha256, 'hex') from revisions r where (r.dead_letter_id, r.revision) = (d.id, d.revision)
          and r.sha256 <> coalesce((select sha256 from revisions where (dead_letter_id, revision) = (d.id, sent)),
            (select sha256 from events where key = d.event_key))) as "newBody"
    from dead_letters d, lateral (select ${SENT_REVISION} as sent) latest where ${isAnyOf(sql`d.id`, ids)}`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return (item, { event: { body } }) => {
    const { sent = 0, newBody } = byId.get(item.id) ?? {};
    return body && newBody && newBody === sha256(body).toString('hex') ? item.revision : sent;
  };
}
