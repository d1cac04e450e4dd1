import { splitPointer } from '../json/pointer';
import { entersArray, ERROR_PATHS, leadsToPayload } from './envelopes';

/** What is shown in place of a hidden value. */
export const MASK = '[hidden]';

/**
 * Paths are JSON Pointers in which `*` is any one key or index. Each covers all that is beneath it,
 * and goes on into a string that holds JSON. A masked path also holds for the payload of an envelope.
 */
export interface MaskPolicy {
  /** Hides every value but those at `visiblePaths`. */
  hideAll: boolean;
  /** Always hidden, with the keys beneath them. */
  maskPaths: readonly string[];
  visiblePaths: readonly string[];
  /** Set where all is hidden only because nobody has yet said what the bodies hold. */
  undecided?: boolean;
  /** A masked path also hides the errors that a body holds, unless this is set. */
  sparesErrors?: boolean;
}

/** What some destinations hide of an event, with the teams in which a reveal needs a role. */
export interface EventMask extends MaskPolicy {
  teams: string[];
}

export function hidesAnything(policy: MaskPolicy): boolean {
  return policy.hideAll || policy.maskPaths.length > 0;
}

/** Hides whatever any of them hides. */
export function strictest(policies: readonly MaskPolicy[]): MaskPolicy {
  const hiding = policies.filter(({ hideAll }) => hideAll);
  return {
    hideAll: hiding.length > 0,
    maskPaths: [...new Set(policies.flatMap(({ maskPaths }) => maskPaths))],
    visiblePaths: (hiding[0]?.visiblePaths ?? []).filter((path) =>
      hiding.every(({ visiblePaths }) => visiblePaths.includes(path)),
    ),
  };
}

/** What a policy says of one place in a body. */
export interface Scope {
  /** One of `maskPaths` covers it. */
  masked: boolean;
  /** Values here are hidden for want of a visible path. */
  hiddenByDefault: boolean;
  /** What is left of each path that may yet match beneath it. */
  maskRests: string[][];
  visibleRests: string[][];
  /** Every masked path, while only envelopes lie above, so that a payload may begin beneath. */
  payloadMasks?: string[][];
  /** One of those envelopes is an array. */
  isInArray?: boolean;
  /** The scopes beneath it, once entered. Those that no path names share three: with no payload, and by `isInArray`. */
  entered?: Map<string | boolean | null, Scope>;
}

function settle(scope: Scope): Scope {
  const masked = scope.maskRests.some((rest) => rest.length === 0);
  if (masked) return { masked, hiddenByDefault: true, maskRests: [], visibleRests: [] };
  const shown = !scope.hiddenByDefault || scope.visibleRests.some((rest) => rest.length === 0);
  return shown ? { ...scope, hiddenByDefault: false, visibleRests: [] } : scope;
}

function advance(rests: string[][], segment: string): string[][] {
  return rests.filter(([next]) => next === '*' || next === segment).map((rest) => rest.slice(1));
}

/** True when everything beneath is treated alike. */
export function isUniform(scope: Scope): boolean {
  return scope.maskRests.length === 0 && scope.visibleRests.length === 0;
}

/** True where a string is hidden with any JSON that it holds, keys and all. */
export function hidesStringsWhole(scope: Scope): boolean {
  return scope.hiddenByDefault && scope.visibleRests.length === 0;
}

export function enterScope(scope: Scope, segment: string): Scope {
  if (isUniform(scope)) return scope;
  const isNamed = ([next]: string[]): boolean => next === segment;
  const named = scope.maskRests.some(isNamed) || scope.visibleRests.some(isNamed);
  const payloadMasks =
    scope.payloadMasks && leadsToPayload(segment, scope.isInArray) ? scope.payloadMasks : undefined;
  const isInArray = payloadMasks && (scope.isInArray || entersArray(segment));
  const key = named ? segment : (isInArray ?? null);
  const known = scope.entered?.get(key);
  if (known) return known;
  const entered = settle({
    masked: false,
    hiddenByDefault: scope.hiddenByDefault,
    maskRests: [...advance(scope.maskRests, segment), ...(payloadMasks ?? [])],
    payloadMasks,
    isInArray,
    visibleRests: advance(scope.visibleRests, segment),
  });
  // Named envelopes can branch without end, so remembering them would take memory by the body's size.
  if (!named || !payloadMasks) (scope.entered ??= new Map()).set(key, entered);
  return entered;
}

const ERROR_RESTS = ERROR_PATHS.map(splitPointer);

export function findScope(policy: MaskPolicy, path: readonly string[]): Scope {
  const hidesErrors = policy.maskPaths.length > 0 && !policy.sparesErrors;
  const maskRests = [...policy.maskPaths.map(splitPointer), ...(hidesErrors ? ERROR_RESTS : [])];
  const root = settle({
    masked: false,
    hiddenByDefault: policy.hideAll,
    maskRests,
    payloadMasks: maskRests.length > 0 ? maskRests : undefined,
    visibleRests: policy.visiblePaths.map(splitPointer),
  });
  return path.reduce(enterScope, root);
}
