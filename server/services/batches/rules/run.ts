import { sql, type SQL } from 'drizzle-orm';
import { NOW } from '@/db/schema';
import { rolesWith, type Ability } from '@/domain/access/abilities';
import { underLock } from '../../destinations/lock';
import { STOPPED_FACT } from '../../lifecycle/rules/standing';
import type { Context } from '../../platform/context';
import { restAfterStep } from '../../platform/rest';
import { performTask } from './act';
import { HAS_ENDED, IS_BRAKED, reviewRules } from './review';

function hasLost(user: SQL, ability: Ability): SQL {
  return sql`not exists (
    select from users u join grants g on g.user_id = u.id
    where u.id = ${user} and u.disabled_at is null and g.role in ${rolesWith(ability)} and coalesce(g.team, r.owner) = r.owner)`;
}

function hasItem(condition: SQL): SQL {
  return sql`(select rule from rule_items where rule = r.slug and ${condition} order by rule, due_at limit 1) is not null`;
}

const HAS_UNSEEN = sql`(select id from dead_letters
  where (destination, id) > (r.destination, r.seen_through) and destination <= r.destination
  order by destination, id limit 1) is not null`;

/** The destinations whose rules have something to see to. For a rule that has not, it takes a few steps into indexes. */
export async function findRuledDestinations(ctx: Context): Promise<string[]> {
  const rows = await ctx.db.execute<{ destination: string }>(sql`
    with present as materialized (
      select ${NOW} as now, exists (select from store_facts where name = ${STOPPED_FACT}) as is_stopped)
    select r.destination from rules r join destinations d on d.slug = r.destination cross join present
    where (select b.status = 'draft' or (${HAS_ENDED}) or (${IS_BRAKED}) or is_stopped from batches b where b.id = r.batch_id)
      or (r.enabled and (
        ${hasLost(sql`r.author_id`, 'operate')}
        or (r.approved_by is not null and (r.approval_expires_at <= now or ${hasLost(sql`r.approved_by`, 'approve')}))
        or (d.reindexed_through is null and (${hasItem(sql`due_at is null`)} or (not r.is_full and ${HAS_UNSEEN})))
        or (r.batch_id is null and r.rests_until <= now and not is_stopped and d.paused_at is null
          and ${hasItem(sql`due_at <= now`)})))
    union select destination from held_alarms, present where look_at <= now`);
  return rows.map(({ destination }) => destination);
}

/** Takes one turn for a destination's rules. True when they have more to look at now. */
export async function stepRules(ctx: Context, destination: string): Promise<boolean> {
  const { tasks, isBehind } = await underLock(ctx, destination, reviewRules);
  for (const task of tasks) await performTask(ctx, task);
  await restAfterStep(ctx);
  return isBehind;
}
