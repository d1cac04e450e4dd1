import type { CorrectionRow, DestinationRow } from '@/db/schema';
import { mayOverwriteHidden } from '@/domain/masking/steps';
import type { PatchOperation } from '@/domain/payloads/replies';
import { bodyAt } from '../../destinations/payloads/packed';
import { ALREADY_SENT } from '../../lifecycle/lineage';
import { GONE_IN_WORDS } from '../../lifecycle/masks/gone';
import { maskPolicyOf, type Payload } from '../../lifecycle/masks/payload';
import type { Candidate } from './read-page';
import type { Overwrites } from './tally-overwrites';
import { tryPatch, type LeftAlone } from './tasks';
import type { NewRevision } from './write-revisions';

export type Verdict =
  LeftAlone | { outcome: 'applied'; detail: null; next: NewRevision; overwrites?: Overwrites };

export function skip(detail: string): LeftAlone {
  return { outcome: 'skipped', detail };
}

export async function judgePatch(
  item: NewRevision['item'] & Payload & Pick<Candidate, 'appliedBy'>,
  patch: PatchOperation[],
  destination: DestinationRow,
): Promise<Verdict> {
  // A step such as a scaling must not be taken twice.
  if (item.appliedBy !== null)
    return skip(`Batch ${item.appliedBy} has already applied these steps`);
  const policy = maskPolicyOf(destination, item);
  const tried = await tryPatch(bodyAt(destination, item.eventType, item), patch, policy);
  if ('outcome' in tried) return tried;
  if (item.body.equals(tried.body) && !mayOverwriteHidden(patch, policy))
    return skip('The steps change nothing in it');
  const next = { item, body: Buffer.from(tried.body), headers: item.headers };
  return { outcome: 'applied', detail: null, next, overwrites: tried.overwrites };
}

function judgeUndo(item: Candidate, undoes: number): Verdict {
  const { top, beneath, body, headers } = item;
  if (top === null || item.topBatchId !== undoes) {
    return skip('It has been corrected again, or undone, since that batch');
  }
  if (item.topWasSent) return skip(ALREADY_SENT);
  const undo = { of: top, restores: beneath };
  return { outcome: 'applied', detail: null, next: { item, body, headers, undo } };
}

/** What a correction makes of one item. The dry run and the real one both ask this. */
export async function judgeItem(
  item: Candidate,
  { patch, undoes }: CorrectionRow,
  destination: DestinationRow,
): Promise<Verdict> {
  if (item.gone) return skip(GONE_IN_WORDS);
  return undoes === null ? judgePatch(item, patch, destination) : judgeUndo(item, undoes);
}
