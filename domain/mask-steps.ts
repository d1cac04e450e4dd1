import { decodeText, encodeText } from './body';
import { isIndex, splitPointer } from './json/pointer';
import { findScope, isUniform, MASK, type MaskPolicy, type Scope } from './mask-policy';
import { maskBody } from './masking';
import type { PatchOperation } from './patch';

const HIDDEN_VALUE = JSON.stringify(MASK);

function isWhollyShown(scope: Scope): boolean {
  return isUniform(scope) && !scope.hiddenByDefault;
}

/** Where a mask names an index, the entry that a path reaches depends on the body. */
function dependsOnBody(policy: MaskPolicy, path: string[]): boolean {
  return path.some((segment, depth) => {
    if (segment !== '-' && segment !== '*' && !isIndex(segment)) return false;
    const { maskRests, visibleRests } = findScope(policy, path.slice(0, depth));
    return [...maskRests, ...visibleRests].some(([next = '']) => isIndex(next));
  });
}

function isShownAt(policy: MaskPolicy, pointer: string): boolean {
  const path = splitPointer(pointer);
  return isWhollyShown(findScope(policy, path)) && !dependsOnBody(policy, path);
}

/** When it does, that a body came out the same would confirm a guess at a hidden value. */
export function mayOverwriteHidden(patch: readonly PatchOperation[], policy: MaskPolicy): boolean {
  return patch.some(({ path }) => !isShownAt(policy, path));
}

/** Masks a value as it will be masked once it is in a body. */
function maskValue(valueText: string, pointer: string, policy: MaskPolicy): string {
  const path = splitPointer(pointer);
  const scope = findScope(policy, path);
  if (scope.masked || dependsOnBody(policy, path)) return HIDDEN_VALUE;
  const toPointer = (rest: string[]): string =>
    rest.map((segment) => `/${segment.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  const { bytes } = maskBody(encodeText(valueText), {
    hideAll: scope.hiddenByDefault,
    maskPaths: scope.maskRests.map(toPointer),
    visiblePaths: scope.visibleRests.map(toPointer),
  });
  return decodeText(bytes) ?? HIDDEN_VALUE;
}

/** A patch as it may be shown. With no policy, for a role that reads no payloads, every value is hidden. */
export function maskSteps(
  patch: readonly PatchOperation[],
  policy: MaskPolicy | null,
): PatchOperation[] {
  // A value may be written in plain view and then moved out of it.
  const lastHiding = patch.findLastIndex(
    (step) => 'from' in step && policy !== null && !isShownAt(policy, step.path),
  );
  return patch.map((step, index) => {
    const hidesAll = policy === null || index < lastHiding;
    if ('valueText' in step) {
      const valueText = hidesAll ? HIDDEN_VALUE : maskValue(step.valueText, step.path, policy);
      return { ...step, valueText };
    }
    const hidesText = step.op === 'substitute' && (hidesAll || !isShownAt(policy, step.path));
    return hidesText ? { ...step, find: MASK, replacement: MASK } : step;
  });
}
