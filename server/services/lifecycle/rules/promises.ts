import { sql, type SQL } from 'drizzle-orm';
import { followsLeftEvent, isInUse } from './left';
import { mayAct, type Standing } from './standing';

function promisedBy({ rule, allowance, now }: Standing, which: SQL): SQL {
  return sql`select ${rule.slug}::text as rule, id, group_id, owner, event_type,
      greatest(due_at, ${rule.restsUntil.toISOString()}::timestamptz) as due_at
    from (
      select dead_letters.*, q.due_at
      from (select * from rule_items where rule = ${rule.slug} and due_at is not null order by due_at, dead_letter_id) q
      cross join lateral (select * from dead_letters where id = q.dead_letter_id limit 1) dead_letters
      where dead_letters.state = 'open' and not ${isInUse(rule, now)} and not ${followsLeftEvent(rule)}
      order by q.due_at, q.dead_letter_id limit ${allowance}) dead_letters
    where ${which}`;
}

/**
 * Rows of (rule, id, group_id, owner, event_type, due_at): the open items that these rules will take
 * as things stand, each with the rule that comes first. Null when none of them may act.
 */
export function promisedItems(standings: Standing[], which = sql`true`): SQL | null {
  const parts = standings.filter(mayAct).map((standing) => promisedBy(standing, which));
  if (parts.length === 0) return null;
  return sql`select distinct on (id) * from (${sql.join(parts, sql` union all `)}) each_rule order by id, due_at, rule`;
}
