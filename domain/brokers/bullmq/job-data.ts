import { openJson } from '../../frameworks/view';
import type { JsonCursor } from '../../json/cursor';
import { compactJson } from '../../json/scan';
import { decodeText } from '../../payloads/body';

/* A job's data can change in Redis: a worker saves its progress there, and people edit it with other tools. */

/** What Nixie knows of an item's job. */
export interface DataHistory {
  /** Whether the job's data is one of the item's revisions, or what the job had when it failed again. */
  knownAs: 'revision' | 'report' | null;
  /** What the job last had from Nixie, or else what it was first collected with. */
  base: Uint8Array;
  /** The latest other data that it has failed with since. */
  progress: Uint8Array | null;
}

export type DataDecision = 'write' | 'keep' | { refusal: string };

type Value = JsonCursor | undefined;

function isSame(a: Value, b: Value): boolean {
  return a && b ? compactJson(a.written) === compactJson(b.written) : a === b;
}

/** Whether `wanted` lacks any of the changes from `base` to `current`. */
function undoes(base: Value, current: Value, wanted: Value): boolean {
  if (isSame(base, current) || isSame(current, wanted)) return false;
  const isContainer = current?.kind === 'object' || current?.kind === 'array';
  if (!isContainer || current.kind !== wanted?.kind) return true;
  const [was, is, next] = [base, current, wanted].map((value) => new Map(value?.entries()));
  const keys = new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])]);
  return [...keys].some((key) => undoes(was?.get(key), is?.get(key), next?.get(key)));
}

const UNSEEN =
  'The job’s data in Redis is not what Nixie has collected. Let the collector catch up, or correct this item to match';
const UNDONE =
  'The job’s data has changed, perhaps to save progress, and this would undo that. Correct this item to include the change';

/** What a replay does about its job's data, which is null where the job has been removed. */
export function decideData(
  current: Uint8Array | null,
  wanted: Uint8Array,
  { knownAs, base, progress }: DataHistory,
): DataDecision {
  const latest = current ?? progress;
  if (!latest || knownAs === 'revision') return 'write';
  const [was, is, next] = [base, latest, wanted].map((bytes) => openJson(decodeText(bytes)));
  if (current && isSame(was, next))
    return knownAs === 'report' || isSame(is, next) ? 'keep' : { refusal: UNSEEN };
  return undoes(was, is, next) ? { refusal: UNDONE } : 'write';
}
