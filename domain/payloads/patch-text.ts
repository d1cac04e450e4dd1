import { parseDecimal } from '../common/decimal';
import { MAX_JSON_DEPTH, MAX_PATCH_OPERATIONS } from '../common/limits';
import { invalidField } from '../common/problem';
import { scanJson } from '../json/scan';
import { toTarget } from './patch-target';
import type { ComputingStep, PatchOperation } from './replies';
import { given, tooLarge, type RequestValue } from './request-json';

const PATCH_OPS = [
  'add',
  'remove',
  'replace',
  'move',
  'copy',
  'test',
  'convert',
  'scale',
  'substitute',
] as const;
export type PatchOp = (typeof PATCH_OPS)[number];

const MAX_DECIMALS = 30;

/** These are Nixie's own, so a member that they do not define is a mistake. */
function readComputingStep(
  op: ComputingStep['op'],
  path: string,
  step: RequestValue,
): ComputingStep {
  if (op === 'convert') {
    const to = step.fields(['op', 'path', 'to']).to?.text;
    if (to === 'number' || to === 'string') return { op, path, to };
    throw invalidField(step.nameOf('to'), 'Must be number or string');
  }
  if (op === 'scale') {
    const fields = step.fields(['op', 'path', 'by', 'decimals']);
    const by = fields.by?.text ?? '';
    if (!parseDecimal(by)?.units) {
      throw invalidField(step.nameOf('by'), 'Must be a number other than 0, such as 100 or 0.01');
    }
    const places = given(fields.decimals);
    if (places && !(/^\d+$/.test(places.written) && Number(places.written) <= MAX_DECIMALS)) {
      throw places.invalid(`Must be a whole number from 0 to ${MAX_DECIMALS}`);
    }
    return { op, path, by, decimals: places ? Number(places.written) : null };
  }
  const { find, replacement } = step.fields(['op', 'path', 'find', 'replacement']);
  if (find?.kind !== 'string' || find.text === '' || !find.text.isWellFormed()) {
    throw invalidField(step.nameOf('find'), 'Must be the text to look for');
  }
  if (replacement?.kind !== 'string') {
    throw invalidField(step.nameOf('replacement'), 'Must be a string, which may be empty');
  }
  return { op, path, find: find.text, replacement: replacement.text };
}

function readOperation(operation: RequestValue): PatchOperation {
  // RFC 6902 says to ignore members that an operation does not define.
  const fields = operation.fields(['op', 'path', 'from', 'value'], 'ignore');
  const op = PATCH_OPS.find((known) => known === fields.op?.text);
  if (!op) throw invalidField(operation.nameOf('op'), `Must be one of: ${PATCH_OPS.join(', ')}`);

  const readPointer = (name: 'path' | 'from'): string => {
    const field = operation.nameOf(name);
    if (fields[name]?.kind !== 'string') {
      throw invalidField(field, 'Must be a JSON Pointer, such as /items/0/sku');
    }
    toTarget(fields[name].text, field);
    return fields[name].text;
  };
  const path = readPointer('path');
  if (op === 'remove') return { op, path };
  if (op === 'move' || op === 'copy') return { op, from: readPointer('from'), path };
  if (op === 'convert' || op === 'scale' || op === 'substitute') {
    return readComputingStep(op, path, operation);
  }
  if (!fields.value) throw invalidField(operation.nameOf('value'), 'Required');
  if (!scanJson(fields.value.written)) {
    throw fields.value.invalid(`Must be JSON nested at most ${MAX_JSON_DEPTH} deep`);
  }
  return { op, path, valueText: fields.value.written };
}

/** Whatever is wrong with a patch in itself, whichever body it is for, is refused here. */
export function readPatch(patch: RequestValue): PatchOperation[] {
  const operations = patch.items(MAX_PATCH_OPERATIONS);
  if (operations.length > MAX_PATCH_OPERATIONS) {
    throw tooLarge('patch', 'Over the limit of 1,000 operations');
  }
  return operations.map(readOperation);
}

/** As a request gives it. Values are spliced in as text, since parsing them would round numbers. */
export function writeStep(operation: PatchOperation): string {
  if (!('valueText' in operation)) return JSON.stringify(operation);
  const { valueText, ...rest } = operation;
  return `${JSON.stringify(rest).slice(0, -1)},"value":${valueText}}`;
}

export function writePatch(operations: readonly PatchOperation[]): string {
  return `[${operations.map(writeStep).join(',')}]`;
}
