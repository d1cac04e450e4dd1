import { and, asc, eq, ne, type SQL } from 'drizzle-orm';
import { batches, type BatchRow } from '@/db/schema';
import { ITEM_OUTCOMES, nameAction } from '@/domain/batches/batch';
import { formatNumber, plural } from '@/domain/common/format';
import { isAnyOf } from '../../platform/bulk';
import { listRows, nameDestinations, oneLine, type Describe } from './words';

interface Wording {
  /** When set, a batch that no longer meets it is no longer news. */
  only?: SQL;
  /** What became of one batch, as in "Batch 12 at billing was paused". */
  one: (batch: BatchRow) => string;
  several: string;
  path: string;
  detail: (batch: BatchRow, actor: string | null) => string;
}

/** Whoever writes a reason has the payload in view, so a financial batch's stays in Nixie. */
function withReason(sentence: string, batch: BatchRow, reason: string | null): string {
  if (!reason || batch.sensitivity === 'financial') return `${sentence}.`;
  return `${sentence}: “${oneLine(reason)}”`;
}

function endingOf({ status }: BatchRow): string {
  return status === 'finished' || status === 'expired' ? status : `was ${status}`;
}

function describeCounts(batch: BatchRow): string {
  const outcomes = ITEM_OUTCOMES.filter((outcome) => batch[outcome] > 0);
  return outcomes.map((outcome) => `${formatNumber(batch[outcome])} ${outcome}`).join(', ');
}

function describeDecision(batch: BatchRow, actor: string | null): string {
  if (batch.startedAt !== null) return `Approved by ${actor}.`;
  if (batch.status === 'voided' || batch.status === 'expired') return batch.statusReason ?? '';
  const verb = batch.status === 'rejected' ? 'Rejected' : 'Cancelled';
  return withReason(`${verb} by ${actor}`, batch, batch.statusReason);
}

function describeRequester({ rule }: BatchRow, actor: string | null): string {
  if (rule) return `Requested by the rule ${rule.slug}`;
  return actor ? `Requested by ${actor}` : 'An approval of it has lapsed. It was requested';
}

function describeWith({ only, one, several, path, detail }: Wording): Describe {
  return async (tx, { subjects }) => {
    const rows = await tx
      .select()
      .from(batches)
      .where(and(isAnyOf(batches.id, [...subjects.keys()].map(Number)), only))
      .orderBy(asc(batches.id));
    const [first, second] = rows;
    if (!first) return null;
    const where = `at ${nameDestinations(rows)}`;
    const found = rows.map((batch) => ({ batch, subject: String(batch.id) }));
    return {
      title: second
        ? `${plural(rows.length, 'batch', 'batches')} ${where} ${several}`
        : `Batch ${first.id} ${where} ${one(first)}`,
      ...listRows(found, ({ batch, subject }) => {
        const actor = subjects.get(subject);
        const what = `Batch ${batch.id}, to ${nameAction(batch.action)} ${plural(batch.total, 'dead letter')}.`;
        return `${what} ${detail(batch, actor ? oneLine(actor) : null)}`;
      }),
      path: second ? path : `/batches/${first.id}`,
    };
  };
}

export const describeRequested = describeWith({
  only: eq(batches.status, 'awaiting_approval'),
  one: () => 'waits for approval',
  several: 'wait for approval',
  path: '/approvals',
  detail: (batch, actor) => withReason(describeRequester(batch, actor), batch, batch.reason),
});

export const describeDecided = describeWith({
  // An approval may have lapsed since.
  only: ne(batches.status, 'awaiting_approval'),
  one: (batch) => (batch.startedAt === null ? endingOf(batch) : 'was approved'),
  several: 'were decided',
  path: '/batches',
  detail: describeDecision,
});

export const describePaused = describeWith({
  only: eq(batches.status, 'paused'),
  one: () => 'is paused',
  several: 'are paused',
  path: '/batches',
  // The batch's own text holds a person's reason when a person paused it.
  detail: (batch, actor) =>
    batch.sensitivity === 'financial' && batch.statusReason?.startsWith('Paused by ')
      ? `Paused by ${actor ?? 'an operator'}.`
      : oneLine(batch.statusReason ?? ''),
});

export const describeFinished = describeWith({
  one: endingOf,
  several: 'ended',
  path: '/batches',
  detail: (batch) => `It ${endingOf(batch)}: ${describeCounts(batch)}.`,
});
