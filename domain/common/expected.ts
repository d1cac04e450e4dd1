import { invalidField, Problem } from './problem';

type Fields = Record<string, unknown>;

/** Of two JSON values. The order of an object's keys does not count. */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    [...keys].every((key) => isSameValue((a as Fields)[key], (b as Fields)[key]))
  );
}

/** `maskPaths` as "mask paths". */
export function nameFields(fields: string[]): string {
  const words = fields.map((field) =>
    field.replace(/Ms$/, '').replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`),
  );
  return new Intl.ListFormat('en').format(words);
}

/**
 * Call it under the lock that the write takes. `stored` holds only what the caller may read, since
 * the answer says whether a guess is right. A field that already has its new value is no conflict.
 */
export function requireExpected(stored: object, expected: Fields = {}, change: object): void {
  const changedFields = Object.keys(expected).filter((field) => {
    if (!Object.hasOwn(stored, field))
      throw invalidField(`expected.${field}`, 'There is no such setting to compare');
    const values = [expected[field], (change as Fields)[field]];
    return !values.some((value) => isSameValue(value, (stored as Fields)[field]));
  });
  if (changedFields.length === 0) return;
  throw new Problem(
    'conflict',
    `Nothing was saved: someone else changed the ${nameFields(changedFields)} meanwhile. Look at their change, then make yours again.`,
    { changedFields },
  );
}

/** The fields of `after` that differ from those of `before`. */
export function changedFrom<After extends object>(before: object, after: After): Partial<After> {
  const changed = Object.entries(after).filter(
    ([field, value]) => !isSameValue(value, (before as Fields)[field]),
  );
  return Object.fromEntries(changed) as Partial<After>;
}

/** Makes a change conditional on each of its fields still being as in `seen`. Secrets are not in that. */
export function expecting<Change extends object>(
  seen: object,
  change: Change,
): Change & { expected: Fields } {
  const known = Object.entries(seen).filter(([field]) => Object.hasOwn(change, field));
  return { ...change, expected: Object.fromEntries(known) };
}
