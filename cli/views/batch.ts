import { isPaced, ITEM_OUTCOMES, nameAction } from '@/domain/batches/batch';
import type { DryRun, Undoing } from '@/domain/batches/correction-replies';
import { explainGiveBack } from '@/domain/batches/give-back-words';
import { findEnder } from '@/domain/batches/history';
import { describePace, describeSending, formatEstimate, waitOf } from '@/domain/batches/pace-words';
import type { Batch, BatchDetail } from '@/domain/batches/replies';
import { nameRequester } from '@/domain/batches/requester';
import { sayWhere } from '@/domain/batches/rules';
import { describeSubscriptions } from '@/domain/batches/subscriptions';
import { querySubset, type Subset } from '@/domain/batches/subsets';
import { describeWarning } from '@/domain/batches/warning-text';
import { formatNumber, plural } from '@/domain/common/format';
import {
  listChangeWarnings,
  sayPlace,
  sayShare,
  WITHHELD_FROM_AUTHOR,
} from '@/domain/corrections/change-summary';
import { sayOverwrite } from '@/domain/corrections/overwrites';
import type { ChangeSummary } from '@/domain/corrections/replies';
import { sayViolation } from '@/domain/destinations/contract';
import { sayAmount, sayItems, sayUncounted, sayWorth } from '@/domain/destinations/impact-words';
import type { Impact } from '@/domain/destinations/replies';
import { oneLine } from '../client/output';
import { formatFacts, instant, paragraphs, section, type Fact } from './text';

/** `40 accepted, 2 failed`. */
export function describeCounts({ counts }: Pick<Batch, 'counts'>): string {
  const outcomes = ITEM_OUTCOMES.filter((outcome) => counts[outcome] > 0);
  return outcomes.map((outcome) => `${formatNumber(counts[outcome])} ${outcome}`).join(', ');
}

/** `replay 40 items worth EUR 18,400.00 to billing`. */
export function describeAction(batch: BatchDetail): string {
  const { action, total, counts, to, impact, status } = batch;
  const some =
    status === 'draft' && counts.waiting < total ? `${formatNumber(counts.waiting)} of ` : '';
  // The sums leave out what was skipped, and the total does not.
  const worth = counts.skipped === 0 ? sayWorth(impact) : '';
  return `${nameAction(action)} ${isPaced(action) ? some : ''}${plural(total, 'item')}${worth} ${sayWhere(batch)}${to ? ` to ${to}` : ''}`;
}

/** What a running batch is doing, or waiting for. */
export function describeStage(batch: BatchDetail): string {
  const { target, stage, estimatedDurationMs, pace } = batch;
  const wait = waitOf(batch, Date.now());
  if (wait === 'start') return `starts ${pace.startAt}`;
  if (wait === 'recovery') return 'waiting for the receiver to recover';
  if (stage && target.paused) return 'the destination is paused';
  if (stage && target.holdUntil)
    return `the destination asked for a wait until ${target.holdUntil}`;
  if (batch.stalledBecause) return batch.stalledBecause;
  if (stage) return describeSending(batch);
  return estimatedDurationMs ? `${formatEstimate(estimatedDurationMs)} left` : '';
}

function describeApproval({ approval, approvers, owner }: BatchDetail): string {
  const needed = approval.required - approval.given.length;
  if (approval.required === 0) return 'None is needed';
  const owners = `${plural(needed, 'owner')} of team ${owner}`;
  return approval.blocked ?? `${owners}: ${approvers.map(({ name }) => name).join(', ')}`;
}

function listImpact({ sums, unreadableCount, hiddenCount }: Impact): Fact[] {
  const lines = [
    ...sums.map((sum) => `${sayAmount(sum)} ${sayItems(sum)}`),
    unreadableCount > 0 && sayUncounted(unreadableCount, 'unreadable'),
    hiddenCount > 0 && sayUncounted(hiddenCount, 'hidden'),
  ];
  return lines.filter(Boolean).map((line, index) => [index === 0 ? 'Impact' : '', line]);
}

function listDryRun(dryRun: DryRun): Fact[] {
  const { changed, notMatching, failed, contract, reasons, overwrites = [] } = dryRun;
  const [yes, no, bad] = [changed, notMatching, failed].map((count) => formatNumber(count));
  return [
    ['Dry run', `${yes} change, ${no} do not match, ${bad} cannot be changed`],
    ...reasons.map(({ count, detail }): Fact => ['', `${formatNumber(count)}: ${detail}`]),
    ...overwrites.map((overwrite): Fact => ['Warning', sayOverwrite(overwrite)]),
    ['Contract', contract && `${formatNumber(contract.meeting)} of the changed then meet it`],
    ...(contract?.violations ?? []).map((violation): Fact => [
      '',
      `${formatNumber(violation.count)}: ${sayViolation(violation)}`,
    ]),
  ];
}

function listPlan(batch: BatchDetail): Fact[] {
  const { action, target, headers, correction, estimatedDurationMs, givesBackTo = [] } = batch;
  const takes =
    estimatedDurationMs === null ? '' : `. Takes ${formatEstimate(estimatedDurationMs)}`;
  const listedBy = (subset: Subset): string => {
    const q = querySubset(batch, subset);
    return q ? ` (${q})` : '';
  };
  return [
    ['Address', action === 'replay' && target.address],
    ...givesBackTo.map(({ count, queue, url }): Fact => [
      'Goes back to',
      `${queue} at ${url}: ${plural(count, 'item')}`,
    ]),
    ...explainGiveBack(givesBackTo).map((sentence): Fact => ['', sentence]),
    ['Pace', isPaced(action) && describePace(batch) + takes],
    ['Not before', batch.pace.startAt && instant(batch.pace.startAt)],
    ['Corrected', batch.correctedCount > 0 && plural(batch.correctedCount, 'item')],
    ['Headers dropped', headers.dropped.map(({ name }) => name).join(', ')],
    ...(correction?.dryRun ? listDryRun(correction.dryRun) : []),
    ...batch.leftOut.map(({ count, reason }, index): Fact => [
      'Left out',
      `${formatNumber(count)}: ${reason}${listedBy({ of: 'left-out', position: index + 1 })}`,
    ]),
    ...(batch.skips ?? []).map(({ count, reason }, index): Fact => [
      'Skipped',
      `${formatNumber(count)}: ${reason}${listedBy({ of: 'skipped', position: index + 1 })}`,
    ]),
    ...batch.warnings.map(({ kind, count }): Fact => [
      'Warning',
      `${plural(count, 'item')} ${describeWarning({ kind, count })}${listedBy({ of: 'warning', kind })}`,
    ]),
    ['Warning', describeSubscriptions(batch)],
    ['Warning', action === 'replay' && target.paused && 'The destination is paused'],
    ['Approval', describeApproval(batch)],
  ];
}

export function describeGiveBacks(drafts: BatchDetail[]): string {
  const count = drafts.reduce((sum, { counts }) => sum + counts.waiting, 0);
  return `give back ${plural(count, 'item')}, in ${formatNumber(drafts.length)} batches`;
}

const COUNTED = ['Goes back to', 'Corrected', 'Left out', 'Skipped', 'Warning'];

/** Many previews as one: what they have in common is said once, and the rest under each batch. */
export function formatGiveBacks(drafts: BatchDetail[]): string {
  const plans = drafts.map((batch) => ({
    batch,
    facts: [
      ['Reason', batch.reason] satisfies Fact,
      ['Owner', `${batch.owner} (${batch.sensitivity})`] satisfies Fact,
      ...listPlan({ ...batch, estimatedDurationMs: null }),
    ].filter(([, value]) => value),
  }));
  // A count that is the same in each batch would pass for their sum.
  const isCommon = ([name, value]: Fact): boolean =>
    !COUNTED.includes(name) &&
    plans.every(({ facts }) => facts.some((fact) => fact[0] === name && fact[1] === value));
  const own = plans.map(({ batch, facts }) =>
    section(`Batch ${batch.id}: ${describeAction(batch)}`, [
      formatFacts(facts.filter((fact) => !isCommon(fact))),
    ]),
  );
  const common = formatFacts(plans[0]?.facts.filter(isCommon) ?? []);
  return paragraphs(own.join('\n'), section(`In all: ${describeGiveBacks(drafts)}`, [common]));
}

function toUndoneFact({ batchId, count }: Undoing): Fact {
  return [
    'Undone',
    `${plural(count, 'item')}, ${batchId ? `by batch ${batchId}` : 'outside any batch'}`,
  ];
}

function formatChangedPaths(summary: ChangeSummary): string {
  const paths = summary.paths.map((change) => {
    const what = `${oneLine(sayPlace(change))} ${change.kind} in ${sayShare(change, summary)}`;
    const which = change.count < summary.count ? `: ${change.ids.join(', ')}` : '';
    const more = which && change.count > change.ids.length ? ', …' : '';
    return `${change.hidden ? '! hidden: ' : ''}${what}${which}${more}`;
  });
  return section(`Changes to ${plural(summary.count, 'corrected item')}`, [
    ...listChangeWarnings(summary).map((warning) => `! ${warning}`),
    ...paths,
    ...(summary.hiddenCount === null ? [WITHHELD_FROM_AUTHOR] : []),
  ]);
}

/** The plan while it has yet to start, and afterwards how it went. */
export function formatBatch(batch: BatchDetail): string {
  const { id, status, statusReason, via, approval, expiresAt, finishedAt } = batch;
  const isAhead = status === 'draft' || status === 'awaiting_approval';
  const facts = formatFacts([
    ['Status', statusReason ? `${status}: ${statusReason}` : status],
    ['Reason', batch.reason],
    ...(batch.impact ? listImpact(batch.impact) : []),
    ['Requested by', (status !== 'draft' || via !== null) && nameRequester(batch)],
    ['Owner', `${batch.owner} (${batch.sensitivity})`],
    ...(isAhead ? listPlan(batch) : [['Outcomes', describeCounts(batch)] satisfies Fact]),
    ...approval.lapsed.map(({ reason }): Fact => ['Approval lapsed', reason]),
    ...(batch.correction?.undoneBy ?? []).map(toUndoneFact),
    ...approval.given.map(({ by, at }): Fact => ['Approved by', `${by.name}, ${instant(at)}`]),
    ['Expires', expiresAt && instant(expiresAt)],
    ['Ended', finishedAt && instant(finishedAt)],
    ['Ended by', findEnder(batch)],
    ['Plan hash', isAhead && batch.planHash],
  ]);
  return paragraphs(
    section(`Batch ${id}: ${describeAction(batch)}`, [facts]),
    batch.changes && formatChangedPaths(batch.changes),
  );
}
