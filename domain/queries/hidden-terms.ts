import { findScope, type MaskPolicy } from '../masking/policy';
import { rootOf } from './field-name';
import { listFieldNames, type Term } from './term';

const INNER_WILDCARD = /(?<=.)\/\*(?=\/)/g;
const ANY_POSITION = /\/(?:\*|\d+)(?=\/|$)/g;

/** Adds each path as a field's name has it: with no positions in arrays, and split at every dot. */
function withFieldPaths(paths: readonly string[], position: RegExp): string[] {
  return paths.flatMap((path) => [path, path.replace(position, '').replaceAll('.', '/')]);
}

/**
 * Whether a term can match only by what a policy hides in a body. A name does not say where the
 * arrays are, so a body of an unusual shape may match all the same.
 */
export function needsHidden(term: Term, policy: MaskPolicy): boolean {
  const byName = {
    ...policy,
    maskPaths: withFieldPaths(policy.maskPaths, INNER_WILDCARD),
    visiblePaths: withFieldPaths(policy.visiblePaths, ANY_POSITION),
  };
  function isHidden(name: string): boolean {
    if (rootOf(name) !== 'body') return false;
    const keys = name.split('.').slice(1);
    // A hidden value's own key is shown, and only those beneath a masked path are not.
    return term.qualifier === 'has'
      ? findScope(byName, keys.slice(0, -1)).masked
      : findScope(byName, [...keys, '*']).hiddenByDefault;
  }
  // A negation matches the items that lack the field.
  const names = term.negated ? [] : listFieldNames(term);
  return names.length > 0 && names.every(isHidden);
}
