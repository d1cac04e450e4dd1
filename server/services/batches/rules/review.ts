import { eq, sql, type SQL } from 'drizzle-orm';
import { rules, type BatchRow, type RuleRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { formatNumber, plural } from '@/domain/common/format';
import { waitBeforeTry } from '@/domain/rules/timing';
import { ECHO, hasFailed } from '@/domain/rules/safety';
import { sayBoundReached } from '@/domain/rules/words';
import type { Locked } from '../../destinations/lock';
import { loadBatch } from '../../lifecycle/holders/batch-row';
import { judgeAlarms } from '../../lifecycle/rules/alarms';
import {
  askForApproval,
  endApproval,
  setRule,
  turnItselfOff,
  voidRuleBatch,
} from '../../lifecycle/rules/decide';
import { ALL_STOPPED, loadStandings, mayAct, type Standing } from '../../lifecycle/rules/standing';
import { after, later } from '../../platform/clock';
import { FOR_MANY_ROWS } from '../../platform/snapshot';
import { chooseItems, sortChanges, type Choice } from './queue';
import { closeRun, readFailingStreak } from './runs';
import { readGroupShape } from './terms';

/** After a person has turned its batch down, a rule does not come straight back with another. */
const REST_AFTER_REFUSAL_MS = 3_600_000;
/** So that items which are due do not have it take the lock every second. An approval ends the rest. */
const REST_FOR_OWNER_MS = 30_000;

/** Of a batch `b`. The last sends of a stopped batch still get their outcomes. */
export const HAS_ENDED = sql`b.finished_at is not null and b.status <> 'stopping' and b.waiting + b.unconfirmed = 0`;
/** Of a batch `b`: too many of its sends failed, and nobody will come to resume it. */
export const IS_BRAKED = sql`b.status = 'paused' and b.status_reason not like 'Paused by %'`;

async function holds({ tx }: Locked, batchId: number, condition: SQL): Promise<boolean> {
  return (
    (await tx.execute(sql`select b.id from batches b where b.id = ${batchId} and ${condition}`))
      .length > 0
  );
}

function restAfter(batch: BatchRow, rule: RuleRow, failed: boolean): number {
  if (['rejected', 'cancelled', 'expired'].includes(batch.status)) return REST_AFTER_REFUSAL_MS;
  return failed ? waitBeforeTry(rule.afterMs, 1) : 0;
}

async function reviewBatch(locked: Locked, { rule, isStopped }: Standing): Promise<void> {
  const { batchId } = rule;
  if (batchId === null) return;
  if (isStopped) await voidRuleBatch(locked, rule, SYSTEM, ALL_STOPPED);
  else if (await holds(locked, batchId, IS_BRAKED))
    await voidRuleBatch(
      locked,
      rule,
      SYSTEM,
      'Too many of its sends failed, so its rule will try again later.',
    );
  if (!(await holds(locked, batchId, HAS_ENDED))) return;
  const failed = hasFailed(await closeRun(locked, batchId));
  const restMs = restAfter(await loadBatch(locked.tx, batchId), rule, failed);
  await setRule(locked, rule, {
    batchId: null,
    restsUntil: later(rule.restsUntil, after(locked.now, restMs)),
  });
}

/** A merge would have it take failures that nobody looked at when it was saved or approved. */
async function hasOutgrownGroup(
  { tx }: Locked,
  { rule, needsApproval }: Standing,
): Promise<boolean> {
  return (
    (rule.action === 'discard' || needsApproval) &&
    (await readGroupShape(tx, rule)) !== rule.groupShape
  );
}

async function reviewTerms(locked: Locked, standing: Standing): Promise<void> {
  const { rule, fault, lapse } = standing;
  if (!rule.enabled) return;
  if (fault) return turnItselfOff(locked, standing, fault);
  if (await hasOutgrownGroup(locked, standing))
    return turnItselfOff(
      locked,
      standing,
      'A group that it names was merged or regrouped, so it might take other failures.',
    );
  if (!lapse) return;
  await endApproval(locked, standing, SYSTEM, lapse);
  await askForApproval(locked, rule);
}

async function whyGiveUp(locked: Locked, { rule, takenToday }: Standing): Promise<string | null> {
  if (takenToday >= rule.maxPerDay) return sayBoundReached(rule.maxPerDay);
  const streak = await readFailingStreak(locked, rule);
  if (streak)
    return `Its replays keep failing: ${formatNumber(streak.failures)} failures in its last ${streak.batches} batches.`;
  const echoMs = locked.now.getTime() - (rule.echoSince ?? locked.now).getTime();
  return rule.echoCount >= ECHO.batches && echoMs >= ECHO.forMs
    ? 'For two hours new failures have followed each of its replays, so messages may be going round.'
    : null;
}

/** What a rule does next outside the lock: submit the batch that it has, or draft one. */
export type Task = { standing: Standing; choice?: Choice };

async function planTask(locked: Locked, standing: Standing): Promise<Task[]> {
  const { rule, batchStatus, allowance, destination } = standing;
  if (batchStatus === 'draft') return [{ standing }];
  if (!rule.enabled || rule.batchId !== null) return [];
  let why = await whyGiveUp(locked, standing);
  if (!why && rule.restsUntil <= locked.now && mayAct(standing)) {
    const choice = await chooseItems(locked, standing);
    if (choice.ids.length === 0) return [];
    if (allowance > 0) return [{ standing, choice }];
    const threshold = plural(destination.approvalThreshold ?? 0, 'item');
    why = `Rules with no approval have together taken ${threshold} in a day, which is the destination’s approval threshold.`;
  }
  if (why) await turnItselfOff(locked, standing, why);
  else if (standing.status === 'awaiting_approval' && rule.restsUntil <= locked.now)
    await setRule(locked, rule, { restsUntil: after(locked.now, REST_FOR_OWNER_MS) });
  return [];
}

/** Brings a destination's rules up to date, and says what each does next. */
export async function reviewRules(locked: Locked): Promise<{ tasks: Task[]; isBehind: boolean }> {
  const { tx, destination } = locked;
  await tx.execute(FOR_MANY_ROWS);
  const load = (): Promise<Standing[]> =>
    loadStandings(tx, eq(rules.destination, destination.slug));
  for (const standing of await load()) {
    await reviewTerms(locked, standing);
    await reviewBatch(locked, standing);
  }
  let isBehind = false;
  // While its items are indexed again, no word or field matches.
  if (destination.reindexedThrough === null) {
    for (const standing of await load())
      if (standing.rule.enabled && (await sortChanges(locked, standing))) isBehind = true;
  }
  const tasks = [];
  for (const standing of await load()) tasks.push(...(await planTask(locked, standing)));
  if (!isBehind) await judgeAlarms(locked, await load());
  return { tasks, isBehind };
}
