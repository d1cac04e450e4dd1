import { openJson } from '../../frameworks/view';
import type { JsonCursor } from '../../json/cursor';
import { compactJson } from '../../json/scan';
import { decodeText } from '../../payloads/body';

/* A job's data can change in Redis: a worker saves its progress there, and people edit it with other tools. */

/** What Nixie knows of the data that a job has now. */
export interface DataHistory {
  /** As one of the item's revisions, as what the job had when it failed again, or not at all. */
  knownAs: 'revision' | 'report' | null;
  /** What the job last had from Nixie, or else what it was first collected with. */
  base: Uint8Array;
}

type Value = JsonCursor | undefined;

function isSame(a: Value, b: Value): boolean {
  return a && b ? compactJson(a.written) === compactJson(b.written) : a === b;
}

/** Whether `corrected` leaves something as it was in `base`, and so would undo its change in `current`. */
function undoes(base: Value, current: Value, corrected: Value): boolean {
  if (isSame(base, current) || isSame(current, corrected)) return false;
  const isContainer = current?.kind === 'object' || current?.kind === 'array';
  if (!isContainer || current.kind !== corrected?.kind) return isSame(base, corrected);
  const [was, is, next] = [base, current, corrected].map((value) => new Map(value?.entries()));
  const keys = new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])]);
  return [...keys].some((key) => undoes(was?.get(key), is?.get(key), next?.get(key)));
}

/** What a retry does with the data of a job that differs from the revision to be sent. */
export function decideData(
  current: Uint8Array,
  wanted: Uint8Array,
  { knownAs, base }: DataHistory,
): 'write' | 'keep' | { refusal: string } {
  if (knownAs === 'revision') return 'write';
  const [was, is, next] = [base, current, wanted].map((bytes) => openJson(decodeText(bytes)));
  if (isSame(was, next)) {
    if (knownAs === 'report' || isSame(is, next)) return 'keep';
    return {
      refusal:
        'The job was not retried, because its data in Redis is not what Nixie has collected.\nHint: If its worker changed it, let the collector catch up. Otherwise, correct this item to match.',
    };
  }
  if (!undoes(was, is, next)) return 'write';
  return {
    refusal:
      'The job was not retried, because its data has changed in Redis and the correction would undo that.\nHint: Its worker may have saved progress there. Correct this item again, and include the change.',
  };
}
