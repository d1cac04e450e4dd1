import { invalidField, invalidFields, Problem } from '@/domain/common/problem';
import type { FieldError } from '@/domain/common/replies';
import { deriveSteps, parsePatch } from '@/domain/corrections/derive-steps';
import { extendPointer } from '@/domain/json/pointer';
import { scanJson } from '@/domain/json/scan';
import { JsonNode } from '@/domain/json/tree';
import { containsMask } from '@/domain/masking/walk';
import { decodeText, encodeText } from '@/domain/payloads/body';
import { applyPatch, type PatchGuard } from '@/domain/payloads/patch';
import { writePatch, type PatchOp } from '@/domain/payloads/patch-text';
import type { PatchOperation } from '@/domain/payloads/replies';

const MAX_PATHS_SUGGESTED = 300;

/** A step as it is typed. It keeps every field, so that changing its kind loses nothing. */
export interface StepRow {
  key: number;
  op: PatchOp;
  path: string;
  from: string;
  value: string;
  to: 'number' | 'string';
  by: string;
  decimals: string;
  find: string;
  replacement: string;
}

export const BLANK_ROW: Omit<StepRow, 'key'> = {
  op: 'replace',
  path: '',
  from: '',
  value: '',
  to: 'number',
  by: '100',
  decimals: '',
  find: '',
  replacement: '',
};

export function toRow(step: PatchOperation, key: number): StepRow {
  const value = 'valueText' in step ? step.valueText.replace(/\s*\n\s*/g, ' ') : '';
  const decimals = step.op === 'scale' ? (step.decimals?.toString() ?? '') : '';
  return { ...BLANK_ROW, ...step, key, value, decimals };
}

function checkBoxes({ op, path, from, decimals, value }: StepRow): void {
  const takesValue = op === 'add' || op === 'replace' || op === 'test';
  const errors = [
    // To a patch an empty path is the whole body, which a box left blank does not mean.
    (op === 'move' || op === 'copy') && from === '' && { field: 'from', message: 'Give a path' },
    path === '' && { field: 'path', message: 'Give a path' },
    op === 'scale' &&
      !/^\d*$/.test(decimals) && { field: 'decimals', message: 'Must be a whole number' },
    takesValue &&
      !scanJson(value) && { field: 'value', message: 'Must be JSON: put text in "quotes"' },
  ].filter((check) => check !== false);
  if (errors.length > 0) throw invalidFields(errors);
}

function toStep(row: StepRow): PatchOperation {
  const { op, path, from } = row;
  switch (op) {
    case 'remove':
      return { op, path };
    case 'move':
    case 'copy':
      return { op, from, path };
    case 'convert':
      return { op, path, to: row.to };
    case 'scale':
      return { op, path, by: row.by.trim(), decimals: row.decimals ? Number(row.decimals) : null };
    case 'substitute':
      return { op, path, find: row.find, replacement: row.replacement };
    default:
      return { op, path, valueText: row.value.trim() };
  }
}

/** A result, or the problem that stood in its way. */
export type Attempt<Value> =
  { value: Value; problem?: never } | { value?: never; problem: Problem };

function attempt<Value>(work: () => Value): Attempt<Value> {
  try {
    return { value: work() };
  } catch (error) {
    if (error instanceof Problem) return { problem: error };
    throw error;
  }
}

/** Each row is judged alone, since a patch is read only as far as its first mistake. */
function listMistakes(row: StepRow, index: number): FieldError[] {
  const { problem } = attempt(() => {
    checkBoxes(row);
    parsePatch(writePatch([toStep(row)]));
  });
  return (problem?.extras.errors ?? []).map(({ field, message }) => ({
    field: `patch[${index}].${field.split('.').at(-1)}`,
    message,
  }));
}

/** Judged by the same rules as the server's. */
export function readRows(rows: StepRow[]): Attempt<PatchOperation[]> {
  const mistakes = rows.flatMap(listMistakes);
  if (mistakes.length > 0) return { problem: invalidFields(mistakes) };
  return attempt(() => parsePatch(writePatch(rows.map(toStep))));
}

export function deriveRows(before: string, after: string): Attempt<StepRow[]> {
  return attempt(() => {
    if (!scanJson(after)) throw invalidField('body', 'The steps follow once the JSON is valid.');
    return deriveSteps(before, after).map(toRow);
  });
}

const KEEP_HIDDEN: PatchGuard = {
  onRead(_path, readText, field) {
    if (containsMask(readText())) throw invalidField(field, 'This would read a hidden value');
  },
  onShift: () => undefined,
};

export function tryOnExample(
  text: string,
  masked: boolean,
  steps: PatchOperation[],
): Attempt<string> {
  const guard = masked ? KEEP_HIDDEN : undefined;
  return attempt(() => decodeText(applyPatch(encodeText(text), steps, guard)) ?? '');
}

/** The pointers into a body, shallowest first, with `*` for an array's entries. */
export function listPaths(text: string): string[] {
  const json = scanJson(text);
  const queue = json ? [{ path: '', node: new JsonNode(json) }] : [];
  for (const { path, node } of queue) {
    if (queue.length > MAX_PATHS_SUGGESTED) break;
    const members = node.members.slice(0, node.kind === 'array' ? 1 : MAX_PATHS_SUGGESTED);
    for (const { key, value } of members) {
      const segments = key === null ? ['0', '*'] : [key];
      queue.push(...segments.map((one) => ({ path: extendPointer(path, one), node: value })));
    }
  }
  return [...new Set(queue.slice(1).map(({ path }) => path))];
}
