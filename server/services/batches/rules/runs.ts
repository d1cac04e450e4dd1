import { and, desc, eq, gt, gte, sql, type SQL } from 'drizzle-orm';
import { ruleRuns, type BatchRow, type RuleRow } from '@/db/schema';
import { findFailingStreak, TO_TURN_OFF, type RunCounts } from '@/domain/rules/safety';
import type { Locked } from '../../destinations/lock';
import { loadBatch } from '../../lifecycle/holders/batch-row';
import { someDeadLetters, TRIES } from '../../lifecycle/rules/left';
import { isApproved, type Standing } from '../../lifecycle/rules/standing';

/* What rules spend of their bounds, and what comes of it. */

/** In the transaction that stores the batch. A correction sends nothing, and costs nothing. */
export async function spend(
  { tx, destination, now }: Locked,
  standing: Standing,
  batch: BatchRow,
  ids: number[],
): Promise<void> {
  const action = batch.action === 'correct' ? 'correct' : standing.rule.action;
  await tx.insert(ruleRuns).values({
    batchId: batch.id,
    rule: standing.rule.slug,
    destination: destination.slug,
    action,
    taken: action === 'correct' ? 0 : ids.length,
    isApproved: isApproved(standing),
    createdAt: now,
  });
  if (action === 'correct') return;
  const sent = sql`coalesce(
    (select sha256 from revisions v where (v.dead_letter_id, v.revision) = (dead_letters.id, dead_letters.revision)),
    (select sha256 from events where key = dead_letters.event_key))`;
  await tx.execute(sql`
    insert into rule_tries (dead_letter_id, destination, count, at, batch_id, sha256, is_corrected)
    select dead_letters.id, dead_letters.destination, coalesce(tries.count, 0) + 1, ${now.toISOString()}, ${batch.id},
      case when ${action === 'replay'} then ${sent} end, dead_letters.revision > 0
    from ${someDeadLetters(ids)} ${TRIES}
    on conflict (dead_letter_id) do update set (destination, count, at, batch_id, sha256, is_corrected, healed_ms) = (
      excluded.destination, excluded.count, excluded.at, excluded.batch_id, excluded.sha256, excluded.is_corrected, null)`);
}

/** Counts what a batch that has ended closed. What it never sent because it was voided is given back. */
export async function closeRun({ tx, now }: Locked, batchId: number): Promise<RunCounts> {
  const batch = await loadBatch(tx, batchId);
  const itemsThat = (
    outcomes: string[],
  ): SQL => sql`t.batch_id = ${batchId} and t.dead_letter_id = any(array(
    select dead_letter_id from batch_items where batch_id = ${batchId} and outcome in ${outcomes}))`;
  const [run] = await tx.execute<Pick<RunCounts, keyof RunCounts>>(sql`
    with healed as (
      update rule_tries t set healed_ms = (
        select date_part('epoch', greatest(closed_at, first_attempt_at) - first_attempt_at) * 1000
        from dead_letters where id = t.dead_letter_id and closed_at is not null)
      where ${itemsThat(['accepted', 'confirmed', 'applied'])} returning healed_ms
    ), unsent as (
      update rule_tries t set count = count - 1 where ${batch.status === 'voided'} and ${itemsThat(['skipped'])} returning 1
    )
    update rule_runs set ended_at = ${now.toISOString()}, taken = taken - (select count(*) from unsent),
      sent = ${batch.accepted + batch.confirmed + batch.failed + batch.unknown}::int * (action = 'replay')::int,
      (healed, healed_ms) = (select count(healed_ms), coalesce(sum(healed_ms), 0) from healed)
    where batch_id = ${batchId} returning sent, healed`);
  return run ?? { sent: 0, healed: 0 };
}

/** Any of these that a rule had closed, and that has failed again or been restored, was not healed after all. */
export async function countReturns({ tx }: Locked, ids: number[]): Promise<void> {
  await tx.execute(sql`
    with returned as (
      select t.* from ${someDeadLetters(ids)}
      cross join lateral (select * from rule_tries where dead_letter_id = wanted.id limit 1) t
      where t.healed_ms is not null and dead_letters.closed_at is null
    ), forgotten as (
      update rule_tries set healed_ms = null where dead_letter_id = any(array(select dead_letter_id from returned))
    )
    update rule_runs r set healed = r.healed - lost.count, healed_ms = r.healed_ms - lost.ms
    from (select batch_id, count(*), sum(healed_ms) as ms from returned group by 1) lost where r.batch_id = lost.batch_id`);
}

export async function readFailingStreak(
  { tx }: Locked,
  rule: RuleRow,
): Promise<ReturnType<typeof findFailingStreak>> {
  const runs = await tx
    .select()
    .from(ruleRuns)
    .where(
      and(
        eq(ruleRuns.rule, rule.slug),
        gte(ruleRuns.createdAt, rule.startedAt),
        gt(ruleRuns.sent, 0),
      ),
    )
    .orderBy(desc(ruleRuns.createdAt))
    .limit(TO_TURN_OFF.failures);
  return findFailingStreak(runs);
}
