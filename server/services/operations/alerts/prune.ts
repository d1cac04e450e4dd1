import { sql } from 'drizzle-orm';
import { alertCauses, alertIncidents, NOW } from '@/db/schema';
import type { Context } from '../../platform/context';

const STEP = 1000;

/** Removes alerts that ended 30 days ago, unless their incident is open, and what was left for removed channels. True when there are more. */
export async function pruneAlerts(ctx: Context): Promise<boolean> {
  for (const table of [alertCauses, alertIncidents])
    await ctx.db.delete(table).where(sql`channel_id not in (select id from alert_channels)`);
  const pruned = await ctx.db.execute(sql`
    delete from alerts where id in (
      select id from alerts where ended_at < (select ${NOW}) - interval '30 days'
        and not exists (select from alert_incidents i where i.key = alerts.incident_key)
      limit ${STEP} for update skip locked)
    returning id`);
  return pruned.length === STEP;
}
