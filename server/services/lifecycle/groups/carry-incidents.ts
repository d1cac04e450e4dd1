import { sql } from 'drizzle-orm';
import { GROUP_KINDS } from '@/domain/triage/alert';
import type { Locked } from '../../destinations/lock';
import { rowsTable } from '../../platform/bulk';

/**
 * An open incident takes in the groups that its unfinished items move to, so that a merge, a split or a
 * replay that fails in another way is no recovery. Like raising an alert, it takes no lock.
 */
export async function carryIncidents(
  { tx }: Locked,
  moves: { fromId: number; toId: number; owner: string }[],
): Promise<void> {
  if (moves.length === 0) return;
  await tx.execute(sql`
    insert into alert_incidents (key, channel_id, kind, team, subject)
    select distinct i.key, i.channel_id, i.kind, i.team, m.to_id
    from (select distinct * from ${rowsTable(moves, { fromId: 'text', toId: 'text', owner: 'text' })}) m
    join alert_incidents i on i.subject = m.from_id and i.team = m.owner and i.kind in ${GROUP_KINDS}
    where not exists (select from alert_incidents known where known.key = i.key and known.subject = m.to_id)`);
}
