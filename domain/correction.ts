import { z } from 'zod';
import type { Header } from './header';
import { parseInput, reasonSchema } from './input';
import { MAX_PATCH_OPERATIONS } from './limits';
import type { PatchOperation } from './patch';
import { invalidField } from './problem';
import { given, readRequest, tooLarge, type RequestValue } from './request-json';
import { readBody, readHeaders } from './request-payload';

export { derivePatch } from './derive-patch';

/** What is null stays as it is in the base revision. */
export interface Correction {
  baseRevision: number;
  reason: string;
  body: Uint8Array | null;
  patch: PatchOperation[] | null;
  headers: Header[] | null;
}

const FIELDS = ['baseRevision', 'reason', 'body', 'bodyBase64', 'patch', 'headers'] as const;
const OPS = ['add', 'remove', 'replace', 'move', 'copy', 'test'] as const;

const plainSchema = z.object({
  baseRevision: z.int().min(0).max(1_000_000),
  reason: reasonSchema,
});

function readOperation(operation: RequestValue): PatchOperation {
  // RFC 6902 says to ignore members that an operation does not define.
  const fields = operation.fields(['op', 'path', 'from', 'value'], 'ignore');
  const op = OPS.find((known) => known === fields.op?.text);
  if (!op) throw invalidField(operation.nameOf('op'), `Must be one of: ${OPS.join(', ')}`);

  const readPointer = (name: 'path' | 'from'): string => {
    if (fields[name]?.kind === 'string') return fields[name].text;
    throw invalidField(operation.nameOf(name), 'Must be a JSON Pointer, such as /items/0/sku');
  };
  const path = readPointer('path');
  if (op === 'remove') return { op, path };
  if (op === 'move' || op === 'copy') return { op, from: readPointer('from'), path };
  if (!fields.value) throw invalidField(operation.nameOf('value'), 'Required');
  return { op, path, valueText: fields.value.written };
}

function readPatch(patch: RequestValue): PatchOperation[] {
  const operations = patch.items(MAX_PATCH_OPERATIONS);
  if (operations.length > MAX_PATCH_OPERATIONS) {
    throw tooLarge('patch', 'Over the limit of 1,000 operations');
  }
  return operations.map(readOperation);
}

export function parseCorrection(requestBytes: Uint8Array): Correction {
  const fields = readRequest(requestBytes).fields(FIELDS);
  const { baseRevision, reason } = parseInput(plainSchema, {
    baseRevision: fields.baseRevision?.scalar,
    reason: fields.reason?.scalar,
  });
  const patch = given(fields.patch);
  const headers = given(fields.headers);
  if (patch && (given(fields.body) || given(fields.bodyBase64))) {
    throw patch.invalid('Give only one of body, bodyBase64 and patch');
  }
  // Beside another change, a null body is a client's unset field, and must not replace the payload.
  const body = readBody(patch || headers ? { ...fields, body: given(fields.body) } : fields);
  if (!body && !patch && !headers) {
    throw invalidField('body', 'Give body, bodyBase64, patch or headers');
  }
  return {
    baseRevision,
    reason,
    body,
    patch: patch ? readPatch(patch) : null,
    headers: headers ? readHeaders(headers) : null,
  };
}
