import { text } from './input';
import { isPointer, splitPointer } from './json/pointer';
import { forEachToken, isOpening, readString } from './json/scan';

/** What is shown in place of a hidden value. */
export const MASK = '[hidden]';

/** Paths are JSON Pointers in which `*` is any one key or index. Each covers all that is beneath it. */
export interface MaskPolicy {
  /** Hides every value but those at `visiblePaths`. */
  hideAll: boolean;
  /** Always hidden, with the keys beneath them. */
  maskPaths: readonly string[];
  visiblePaths: readonly string[];
}

/** What some destinations hide of an event, with the teams in which a reveal needs a role. */
export interface EventMask extends MaskPolicy {
  teams: string[];
}

export const pointerPatternSchema = text(500).refine(
  (value) => value !== '' && isPointer(value),
  'Must be a JSON Pointer, such as /card/number or /items/*/iban',
);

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

/** Whether any string in a JSON text holds the mask, however it is escaped. */
export function holdsMask(json: string): boolean {
  let found = false;
  forEachToken(json, (token) => {
    found ||= token.startsWith('"') && readString(token).includes(MASK);
  });
  return found;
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
  /** Shared by all the keys and indexes beneath it that no path names, once one has been entered. */
  unnamed?: Scope;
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

export function enterScope(scope: Scope, segment: string): Scope {
  if (isUniform(scope)) return scope;
  const isNamed = ([next]: string[]): boolean => next === segment;
  const named = scope.maskRests.some(isNamed) || scope.visibleRests.some(isNamed);
  if (!named && scope.unnamed) return scope.unnamed;
  const entered = settle({
    masked: false,
    hiddenByDefault: scope.hiddenByDefault,
    maskRests: advance(scope.maskRests, segment),
    visibleRests: advance(scope.visibleRests, segment),
  });
  if (!named) scope.unnamed = entered;
  return entered;
}

export function findScope(policy: MaskPolicy, path: readonly string[]): Scope {
  const root = settle({
    masked: false,
    hiddenByDefault: policy.hideAll,
    maskRests: policy.maskPaths.map(splitPointer),
    visibleRests: policy.visiblePaths.map(splitPointer),
  });
  return path.reduce(enterScope, root);
}

export interface ValueVisitor {
  onScalar?(token: string, hidden: boolean): void;
  /** Each key beneath a masked path. */
  onHiddenKey?(key: string): void;
  /** Each stretch of the text that a mask replaces, in order. */
  onHidden(start: number, end: number): void;
}

/** Goes once through a text that is known to be JSON, judging each value. */
export function walkValues(json: string, root: Scope, visitor: ValueVisitor): void {
  const open: { scope: Scope; start: number; keyed: boolean; index: number }[] = [];
  let scope = root;
  let expectsKey = false;

  forEachToken(json, (token, start) => {
    const parent = open.at(-1);
    if (isOpening(token)) {
      expectsKey = token === '{';
      open.push({ scope, start, keyed: expectsKey, index: 0 });
      if (!expectsKey) scope = enterScope(scope, '0');
    } else if (parent && (token === '}' || token === ']')) {
      open.pop();
      if (parent.scope.masked && !open.at(-1)?.scope.masked) {
        visitor.onHidden(parent.start, start + 1);
      }
    } else if (parent && token === ',') {
      expectsKey = parent.keyed;
      parent.index += 1;
      if (!expectsKey) scope = enterScope(parent.scope, String(parent.index));
    } else if (parent && expectsKey) {
      expectsKey = false;
      const key = readString(token);
      if (parent.scope.masked) visitor.onHiddenKey?.(key);
      scope = enterScope(parent.scope, key);
    } else if (token !== ':') {
      visitor.onScalar?.(token, scope.hiddenByDefault);
      if (scope.hiddenByDefault && !parent?.scope.masked) {
        visitor.onHidden(start, start + token.length);
      }
    }
  });
}
