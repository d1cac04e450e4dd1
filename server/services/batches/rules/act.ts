import { sql } from 'drizzle-orm';
import type { BatchRow, RuleRow } from '@/db/schema';
import { Problem } from '@/domain/common/problem';
import { ECHO } from '@/domain/rules/safety';
import { underLock, type Locked } from '../../destinations/lock';
import { toUserActor } from '../../identity/people/select';
import { loadBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { setRule, turnItselfOff } from '../../lifecycle/rules/decide';
import { dueAt, isTakeable, someDeadLetters, TRIES } from '../../lifecycle/rules/left';
import {
  findStanding,
  isApproved,
  mayAct,
  toPerson,
  type Standing,
} from '../../lifecycle/rules/standing';
import { after } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { beginDraft } from '../commands/draft';
import { beginCorrection } from '../commands/draft-correction';
import { submitBatch } from '../commands/submit';
import { seeThrough } from '../jobs/step';
import { ITEMS_PER_BATCH, type Choice } from './queue';
import type { Task } from './review';
import { spend } from './runs';

/** Items that fall due one by one are gathered for this long, or for the rule's delay if that is less. */
const GATHER_MS = 30_000;
/** What is left after this is done by the workers that step batches, and a later pass submits it. */
const PATIENCE = { waitMs: 500 };

/** Another process, or a person, acted after the items were chosen. */
class Overtaken extends Error {}

async function areAllDue(
  { tx, destination, now }: Locked,
  rule: RuleRow,
  ids: number[],
): Promise<boolean> {
  const [row] = await tx.execute<{ count: number }>(sql`
    select count(*)::int as count from ${someDeadLetters(ids)} ${TRIES}
    where ${isTakeable(rule, destination, now)} and ${dueAt(rule)} <= ${now.toISOString()}`);
  return row?.count === ids.length;
}

/** Adds to the rule's run of echoes, or ends it. A batch of known items says nothing either way. */
async function judgeEcho(
  { tx, now }: Locked,
  rule: RuleRow,
  ids: number[],
): Promise<Partial<RuleRow>> {
  const [row] = await tx.execute<{ isEcho: boolean | null }>(sql`
    select bool_and(dead_letters.stop_reason = 'collected' and coalesce((
      select dead_letters.created_at <= r.ended_at + ${ECHO.withinMs}::int * interval '1 ms' from rule_runs r
      where r.rule = ${rule.slug} and r.created_at <= dead_letters.created_at and r.sent > 0
      order by r.created_at desc limit 1), false)) as "isEcho"
    from ${someDeadLetters(ids)} ${TRIES} where tries.count is null`);
  if (row?.isEcho === false) return { echoCount: 0, echoSince: null };
  return row?.isEcho ? { echoCount: rule.echoCount + 1, echoSince: rule.echoSince ?? now } : {};
}

/** Runs in the transaction that stores the batch, so its bounds are spent if and only if it exists. */
async function claimForRule(
  locked: Locked,
  chosenBy: Standing,
  { ids, corrects }: Choice,
  batch: BatchRow,
): Promise<void> {
  const { tx, now } = locked;
  const standing = await findStanding(tx, chosenBy.rule.slug);
  if (standing?.termsHash !== chosenBy.termsHash) throw new Overtaken();
  const { rule, author, approver, allowance } = standing;
  const isFree = mayAct(standing) && rule.batchId === null && rule.restsUntil <= now;
  if (!isFree || ids.length > allowance || !(await areAllDue(locked, rule, ids)))
    throw new Overtaken();

  const echo = batch.action === 'replay' && (await judgeEcho(locked, rule, ids));
  await spend(locked, standing, batch, ids);
  const restMs = corrects || ids.length === ITEMS_PER_BATCH ? 0 : Math.min(GATHER_MS, rule.afterMs);
  await setRule(locked, rule, { ...echo, batchId: batch.id, restsUntil: after(now, restMs) });
  await updateBatch(tx, batch.id, {
    rule: {
      slug: rule.slug,
      author: toPerson(author),
      approver: approver && isApproved(standing) ? toPerson(approver) : null,
    },
  });
}

async function draftForRule(ctx: Context, standing: Standing, choice: Choice): Promise<number> {
  const { action, reason, pace, patch } = standing.rule;
  const author = toUserActor(standing.author);
  const selection = { action, reason, pace, ids: choice.ids };
  const claim = (locked: Locked, batch: BatchRow): Promise<void> =>
    claimForRule(locked, standing, choice, batch);
  const id = await (patch && choice.corrects
    ? beginCorrection(
        ctx,
        author,
        { ...selection, action: 'correct' },
        { patch, undoes: null },
        claim,
      )
    : beginDraft(ctx, author, selection, claim));
  await seeThrough(ctx, author, id, PATIENCE);
  return id;
}

/** A refusal would only be repeated, unless it came of another's having moved the batch or the rule on. */
async function heedRefusal(
  ctx: Context,
  asked: Standing,
  batchId: number | null,
  problem: Problem,
): Promise<void> {
  await underLock(ctx, asked.destination.slug, async (locked) => {
    const standing = await findStanding(locked.tx, asked.rule.slug);
    if (standing?.termsHash !== asked.termsHash) return;
    const isStuck =
      standing.rule.batchId === batchId && (batchId === null || standing.batchStatus === 'draft');
    if (standing.rule.enabled && isStuck)
      await turnItselfOff(locked, standing, `Its batch was refused. ${problem.message}`);
  });
}

/** Drafts and submits as the rule's author would. After a crash between the two, a later pass finds the draft. */
export async function performTask(ctx: Context, { standing, choice }: Task): Promise<void> {
  let { batchId } = standing.rule;
  try {
    if (choice) batchId = await draftForRule(ctx, standing, choice);
    if (batchId === null || (await loadBatch(ctx.db, batchId)).status !== 'draft') return;
    await submitBatch(ctx, toUserActor(standing.author), String(batchId), {}, PATIENCE);
  } catch (error) {
    if (error instanceof Problem) await heedRefusal(ctx, standing, batchId, error);
    else if (!(error instanceof Overtaken)) throw error;
  }
}
