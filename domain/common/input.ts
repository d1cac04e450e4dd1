import { z } from 'zod';
import { MAX_PAGE_SIZE } from './limits';
import { invalidFields, Problem } from './problem';
import type { FieldError } from './replies';

const MAX_ERRORS_LISTED = 20;

export function nameField(path: readonly PropertyKey[]): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return name.join('').replace(/^\./, '') || 'request';
}

function toFieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== 'unrecognized_keys') {
    return [{ field: nameField(issue.path), message: issue.message }];
  }
  return issue.keys.map((key) => ({
    field: nameField([...issue.path, key.slice(0, 100)]),
    message: 'Unknown field',
  }));
}

/** Parses what a caller sent, or throws a problem that names each bad field. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const result = schema.safeParse(input, {
    error: (issue) =>
      issue.code === 'invalid_type' && issue.input === undefined ? 'Required' : undefined,
  });
  if (result.success) return result.data;
  throw invalidFields(result.error.issues.flatMap(toFieldErrors).slice(0, MAX_ERRORS_LISTED));
}

/** PostgreSQL text refuses NUL and silently replaces a lone surrogate. */
export function isStorable(value: string): boolean {
  return value.isWellFormed() && !value.includes('\0');
}

/** For text that must be kept whatever it holds, such as a receiver's error. */
export function toStorable(value: string, maxLength: number): string {
  return value.slice(0, maxLength).toWellFormed().replaceAll('\0', '\uFFFD');
}

/** Every typed string that reaches the database goes through this. */
export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength, `Must be at most ${maxLength} characters`)
    .refine(isStorable, 'Must not hold a NUL or a broken character');
}

export function requiredText(maxLength: number): z.ZodString {
  return text(maxLength).trim().min(1, 'Must not be empty');
}

export function whole(min: number, max: number): z.ZodNumber {
  const message = `Must be a whole number from ${min} to ${max.toLocaleString('en')}`;
  return z.number(message).int(message).min(min, message).max(max, message);
}

export function milliseconds(min: number, max: number, maxInWords: string): z.ZodNumber {
  const message = `Must be a number, from ${min} ms to ${maxInWords}`;
  return z.number(message).min(min, message).max(max, message).int('Must be whole milliseconds');
}

export const reasonSchema = requiredText(2000);

export const slugSchema = z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/, {
  error: ({ input }) =>
    input === ''
      ? 'Required'
      : 'Use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit',
});

/** Numbered rows have ids that are strings outside and numbers inside. */
export const idSchema = z
  .string()
  .regex(/^[1-9]\d{0,14}$/, 'Not an id')
  .transform(Number);

/** Reads an id from a path, where a malformed one names nothing. */
export function parseId(id: string, noun: string): number {
  const result = idSchema.safeParse(id);
  if (!result.success) throw new Problem('not_found', `There is no such ${noun}.`);
  return result.data;
}

/** Spread into the query schema of every list. */
export const pageShape = {
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_SIZE).default(50),
  cursor: text(500).optional().describe('The `nextCursor` of the page before.'),
};

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}
