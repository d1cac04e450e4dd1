import { z } from 'zod';
import { splitPointer } from '../json/pointer';
import { inspectBody } from '../payloads/body';
import { maskBody } from './payload';
import { pointerPatternSchema } from './pointer-pattern';
import { findScope, type MaskPolicy } from './policy';
import { walkValues } from './walk';

export const countPathMatchesSchema = z.strictObject({
  path: pointerPatternSchema,
  /** Only a masked path also holds inside an envelope. */
  as: z.enum(['masked', 'visible']).default('masked'),
});

export type PathUse = z.output<typeof countPathMatchesSchema>['as'];

export function isInsideMask(path: string, policy: MaskPolicy): boolean {
  return findScope(policy, splitPointer(path).slice(0, -1)).masked;
}

/** It looks at the body less `maskPaths`, so that no hidden key can be guessed at. */
export function matchPath(
  body: Uint8Array,
  path: string,
  { maskPaths }: MaskPolicy,
  as: PathUse = 'masked',
): 'matched' | 'unreadable' | 'missed' {
  const { kind, text } = inspectBody(body);
  if (kind !== 'json' || text === null) return kind === 'empty' ? 'missed' : 'unreadable';
  const walk = (json: string): { hidden: number; unreadable: number } => {
    const found = { hidden: 0, unreadable: 0 };
    const policy = { hideAll: false, maskPaths: [path], visiblePaths: [], sparesErrors: true };
    const scope = findScope(policy, []);
    walkValues(json, as === 'masked' ? scope : { ...scope, payloadMasks: undefined }, {
      onHidden: () => (found.hidden += 1),
      onUnreadable: () => (found.unreadable += 1),
    });
    return found;
  };
  const shown = maskBody(body, { hideAll: false, maskPaths, visiblePaths: [] });
  const found = walk(new TextDecoder().decode(shown.bytes));
  if (found.hidden > found.unreadable) return 'matched';
  // A string that could not be parsed may be among what was masked.
  return (shown.masked ? walk(text) : found).unreadable > 0 ? 'unreadable' : 'missed';
}
