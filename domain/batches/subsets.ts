import { ALLOWED, refused } from '../access/abilities';
import type { Permission } from '../access/replies';
import { COUNT_CAP } from '../common/limits';
import type { BatchDetail } from './replies';
import { isAboutAll, WARNING_KINDS, type WarningKind } from './warnings';

/** The items behind one line of a preview. A `position` is the line's place in its list, from 1. */
export type Subset =
  { of: 'warning'; kind: WarningKind } | { of: 'skipped' | 'left-out'; position: number };

/** What follows the slash in `batch:12/unknown_outcome` or `batch:12/left-out-2`. */
export function readSubset(name: string): Subset | null {
  const kind = WARNING_KINDS.find((known) => known === name);
  if (kind) return { of: 'warning', kind };
  const [, of, position] = /^(skipped|left-out)-([1-9]\d?)$/.exec(name) ?? [];
  return of === 'skipped' || of === 'left-out' ? { of, position: Number(position) } : null;
}

/** Sums up the rarest reasons of a list. */
export const OTHER_REASONS = 'Other reasons';

/** Begins the reason for which the items of a warning were skipped. */
export const LEFT_OUT_BY_CHOICE = 'Left out by the requester';

type Preview = Pick<BatchDetail, 'id' | 'itemised' | 'leftOut' | 'skips'>;

/** The query for exactly these items, or null where they were not recorded. */
export function querySubset(batch: Preview, subset: Subset): string | null {
  if (!batch.itemised) return null;
  if (subset.of === 'warning')
    return `batch:${batch.id}${isAboutAll(subset.kind) ? ' outcome:waiting' : `/${subset.kind}`}`;
  const line = (subset.of === 'skipped' ? batch.skips : batch.leftOut)?.[subset.position - 1];
  if (!line || line.reason === OTHER_REASONS) return null;
  if (subset.of === 'left-out' && line.count > COUNT_CAP) return null;
  return `batch:${batch.id}/${subset.of}-${subset.position}`;
}

/** Whether a draft can do without the items of one of its warnings. */
export function permitLeavingOut(
  batch: Pick<BatchDetail, 'action' | 'itemised'>,
  kind: WarningKind,
): Permission {
  if (!batch.itemised) return refused('This preview does not list the items of its warnings');
  if (batch.action === 'correct')
    return refused('A correction sends nothing. Leave these out of the replay that follows it');
  return isAboutAll(kind) ? refused(`The warning ${kind} is about every item`) : ALLOWED;
}
