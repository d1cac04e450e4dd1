import { useState } from 'react';
import { isSameValue } from '@/domain/common/expected';

export interface Clash {
  /** Edited fields that someone else has saved with another value since their edit began. */
  overtaken: { field: string; theirs: string }[];
  /** Drops the edits to those fields, and keeps the rest. */
  takeTheirs: () => void;
  /** Lets the edits replace the values that have now been shown. */
  keepMine: () => void;
}

export interface Edits<Values> extends Clash {
  values: Values;
  set: (more: Partial<Values>) => void;
  isEdited: boolean;
  clear: () => void;
}

/** For the values that would not be understood as they are typed. */
export type Wording<Values> = { [Key in keyof Values]?: (value: Values[Key]) => string };

/** A form's value, or a list of its rows, as text. */
function say(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (Array.isArray(value)) return value.map(say).join('\n');
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  const isRow = 'key' in value;
  return Object.entries(value)
    .filter(([name, part]) => name !== 'key' && part)
    .map(([name, part]) => (isRow ? say(part) : `${name}: ${say(part)}`))
    .join(', ');
}

/** Only edits are state, so fields that were not touched follow `stored` as it is read again. */
export function useEdits<Values extends object>(
  stored: Values,
  wording: Wording<Values> = {},
): Edits<Values> {
  type Part = Partial<Values>;
  const [{ edits, seen }, setState] = useState<{ edits: Part; seen: Part }>({
    edits: {},
    seen: {},
  });
  const keysOf = (part: Part): (keyof Values & string)[] =>
    Object.keys(part) as (keyof Values & string)[];
  const pick = (from: Part, keys: (keyof Values)[]): Part =>
    Object.fromEntries(keys.map((key) => [key, from[key]])) as Part;
  const differing = keysOf(edits).filter((key) => !isSameValue(stored[key], edits[key]));
  const overtaken = differing.filter((key) => !isSameValue(stored[key], seen[key]));
  const kept = keysOf(edits).filter((key) => !overtaken.includes(key));

  return {
    values: { ...stored, ...edits },
    set: (more) =>
      setState((old) => ({
        edits: { ...old.edits, ...more },
        seen: { ...pick(stored, keysOf(more)), ...old.seen },
      })),
    isEdited: differing.length > 0,
    overtaken: overtaken.map((field) => ({
      field,
      theirs: (wording[field] ?? say)(stored[field]),
    })),
    takeTheirs: () => setState({ edits: pick(edits, kept), seen: pick(seen, kept) }),
    keepMine: () => setState({ edits, seen: { ...seen, ...pick(stored, overtaken) } }),
    clear: () => setState({ edits: {}, seen: {} }),
  };
}
