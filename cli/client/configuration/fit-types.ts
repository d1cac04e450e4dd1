import type { z } from 'zod';
import { nameField } from '@/domain/common/input';
import { applyConfigurationSchema } from '@/domain/setup/configuration';

type Holder = Record<PropertyKey, unknown>;

interface Misfit {
  path: PropertyKey[];
  expected: string;
}

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

function listMisfits(issues: z.core.$ZodIssue[], within: PropertyKey[] = []): Misfit[] {
  return issues.flatMap((issue) => {
    const path = [...within, ...issue.path];
    if (issue.code === 'invalid_union') return listMisfits(issue.errors.flat(), path);
    return issue.code === 'invalid_type' ? { path, expected: issue.expected } : [];
  });
}

function fromText(text: string, expected: string): number | boolean | null | undefined {
  const word = text.trim().toLowerCase();
  if (expected === 'boolean') return BOOLEANS.get(word);
  if (expected !== 'number') return undefined;
  if (word === 'null') return null;
  return /^-?\d{1,15}(\.\d{1,15})?$/.test(word) ? Number(word) : undefined;
}

/**
 * A value takes the type of its field, and not of its look: `${RATE}` is a number where one is wanted,
 * and a password of digits is text. What does not fit is left for the server to refuse.
 */
export function fitTypes(sections: Holder, asWritten: (field: string) => string | undefined): void {
  const { error } = applyConfigurationSchema.safeParse(sections);
  for (const { path, expected } of listMisfits(error?.issues ?? [])) {
    const holder = path.slice(0, -1).reduce((outer, key) => outer[key] as Holder, sections);
    const key = path.at(-1) ?? '';
    const value = holder[key];
    let fitted;
    if (typeof value === 'string') fitted = fromText(value, expected);
    else if (expected === 'string' && ['number', 'boolean'].includes(typeof value))
      fitted = asWritten(nameField(path));
    if (fitted !== undefined) holder[key] = fitted;
  }
}
