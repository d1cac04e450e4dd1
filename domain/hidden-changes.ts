import { inspectBody } from './body';
import { derivePatch } from './derive-patch';
import { splitPointer } from './json/pointer';
import { findScope, type MaskPolicy } from './mask-policy';
import { Problem } from './problem';

const MAX_PATHS = 50;

function listChangedPaths(before: Uint8Array, after: Uint8Array): string[] {
  try {
    const patch = derivePatch(inspectBody(before).text ?? '', inspectBody(after).text ?? '');
    return (JSON.parse(patch) as { path: string }[]).map(({ path }) => path);
  } catch (error) {
    // Bodies that cannot be compared by path differ as a whole.
    if (error instanceof Problem) return [''];
    throw error;
  }
}

/** Where two different bodies differ in values that the policy hides. `""` is the whole body. */
export function listHiddenChanges(
  before: Uint8Array,
  after: Uint8Array,
  policy: MaskPolicy,
): string[] {
  const isHidden = (path: string): boolean => {
    const { hiddenByDefault, maskRests } = findScope(policy, splitPointer(path));
    return hiddenByDefault || maskRests.length > 0;
  };
  return listChangedPaths(before, after).filter(isHidden).slice(0, MAX_PATHS);
}
