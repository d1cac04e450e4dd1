import { isIndex } from './json/pointer';
import { scanJson } from './json/scan';
import {
  enterScope,
  findScope,
  hidesAnything,
  holdsMask,
  isUniform,
  MASK,
  walkValues,
  type MaskPolicy,
  type Scope,
} from './mask-policy';
import { applyPatch, type PatchGuard, type PatchOperation } from './patch';
import { invalidField, Problem } from './problem';

function refuse(field: string, what: string): Problem {
  const message = `${what}. Reveal the payload first.`;
  return new Problem('forbidden', `${field}: ${message}`, { errors: [{ field, message }] });
}

function listHidden(json: string, scope: Scope): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  walkValues(json, scope, { onHidden: (start, end) => spans.push({ start, end }) });
  return spans;
}

function wouldExpose(json: string, from: Scope, to: Scope): boolean {
  const covers = listHidden(json, to);
  let next = 0;
  return listHidden(json, from).some(({ start, end }) => {
    while ((covers[next]?.end ?? Infinity) < end) next += 1;
    return (covers[next]?.start ?? Infinity) > start;
  });
}

function createGuard(policy: MaskPolicy): PatchGuard {
  return {
    onRead(path, readText, field) {
      const scope = findScope(policy, path);
      const hidden = isUniform(scope)
        ? scope.hiddenByDefault
        : listHidden(readText(), scope).length > 0;
      if (hidden) throw refuse(field, 'This would read a hidden value');
    },
    onShift({ path, index, length, offset }, readText, field) {
      const scope = findScope(policy, path);
      // Only an entry that leaves or reaches an index that a path names can be treated differently.
      const named = [...scope.maskRests, ...scope.visibleRests].map(([next = '']) => next);
      const affected = named.filter(isIndex).flatMap((at) => [Number(at), Number(at) - offset]);
      for (const at of new Set(affected)) {
        if (at < index || at >= length) continue;
        const from = enterScope(scope, String(at));
        if (wouldExpose(readText(at), from, enterScope(scope, String(at + offset)))) {
          throw refuse(field, 'This would shift a hidden value to a place where it is shown');
        }
      }
    },
  };
}

/**
 * For someone who sees the body masked: refuses a patch that would tell them a hidden value, or
 * write the mask as data. Overwriting or removing a hidden value tells them nothing, and is allowed.
 */
export function assertPatchKeepsHidden(
  body: Uint8Array,
  operations: readonly PatchOperation[],
  policy: MaskPolicy,
): void {
  if (!hidesAnything(policy)) return;
  operations.forEach((operation, index) => {
    if (operation.op !== 'add' && operation.op !== 'replace') return;
    if (scanJson(operation.valueText) && holdsMask(operation.valueText)) {
      throw invalidField(`patch[${index}].value`, `${MASK} stands for a value and cannot be saved`);
    }
  });
  applyPatch(body, operations, createGuard(policy));
}
