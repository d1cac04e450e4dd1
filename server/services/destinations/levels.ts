import { sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import { batchItems, corrections, deadLetters, impacts, routings } from '@/db/schema';
import { highestSensitivity, type Levels } from '@/domain/sensitivity-rules';
import type { Locked } from './lock';

/** `sensitivityOfType` in SQL. `rules` is the JSON text of a destination's `sensitivityRules`. */
function levelOf(own: SQLWrapper, rules: SQLWrapper, type: SQLWrapper): SQL {
  return sql`case when ${rules} = '[]' then ${own} else greatest(${own}, nixie_level_by_rules(${rules}, ${type})) end`;
}

/** The tables whose rows keep a sensitivity of their own. */
export const SENSITIVE_TABLES = [deadLetters, routings];

/** The sensitivity that these settings give to a row of such a table. */
export function levelFor(table: (typeof SENSITIVE_TABLES)[number], levels: Levels): SQL {
  const type =
    table === deadLetters
      ? sql`dead_letters.event_type`
      : sql`(select type from events where key = routings.event_key)`;
  const rules = JSON.stringify(levels.sensitivityRules);
  return levelOf(sql`${levels.sensitivity}::sensitivity`, sql`${rules}::text`, type);
}

/** Only upwards: lowering stored items is a decision of its own. */
export async function raiseStored(
  { tx, destination: before }: Locked,
  after: Levels,
): Promise<void> {
  const { slug } = before;
  for (const table of SENSITIVE_TABLES) {
    // Intake takes no lock, so an event may have come in during a raise. A lowering catches it up.
    const level = sql`greatest(${levelFor(table, before)}, ${levelFor(table, after)})`;
    await tx.execute(sql`
      update ${table} set sensitivity = ${level} where destination = ${slug} and sensitivity < ${level}`);
  }

  // A draft that was dropped has lost its items, and is taken to have had the most sensitive.
  const ofItems = sql`coalesce((
    select max(d.sensitivity) from ${batchItems} i join ${deadLetters} d on d.id = i.dead_letter_id
    where i.batch_id = b.id), ${highestSensitivity(after)}::sensitivity)`;
  for (const table of [corrections, impacts]) {
    await tx.execute(sql`
      update ${table} t set sensitivity = greatest(t.sensitivity, ${ofItems}) from batches b
      where b.id = t.batch_id and b.destination = ${slug} and t.sensitivity <> 'financial'`);
  }
  await tx.execute(sql`
    update batches b set sensitivity = greatest(b.sensitivity, (
      select max(d.sensitivity) from ${batchItems} i join ${deadLetters} d on d.id = i.dead_letter_id
      where i.batch_id = b.id and i.outcome <> 'skipped'))
    where b.destination = ${slug} and b.finished_at is null`);
}
