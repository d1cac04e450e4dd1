import { nameField } from '@/domain/common/input';

function listNumbers(value: unknown, path: PropertyKey[]): { field: string; sent: string }[] {
  if (typeof value === 'number') return [{ field: nameField(path), sent: JSON.stringify(value) }];
  if (!(value instanceof Object)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    listNumbers(inner, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

/** A number in a rule's steps goes into payloads, so it must arrive there as it was written. */
export function listChangedNumbers(
  rules: unknown,
  asWritten: (field: string) => string | undefined,
): { field: string; message: string }[] {
  if (!Array.isArray(rules)) return [];
  return rules
    .flatMap((rule: { patch?: unknown } | null, index) =>
      listNumbers(rule?.patch, ['rules', index, 'patch']),
    )
    .filter(({ field, sent }) => (asWritten(field) ?? sent) !== sent)
    .map(({ field, sent }) => ({
      field,
      message: `This number would become ${sent}. Write that, or put it in quotes if it is text. To keep its digits, leave patch out and give the steps with “nixie rules change --patch”.`,
    }));
}
