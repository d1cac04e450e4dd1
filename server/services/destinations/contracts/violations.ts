import type { ErrorObject } from 'ajv';
import { toStorable } from '@/domain/common/input';
import { MAX_VIOLATIONS } from '@/domain/common/limits';
import type { Violation } from '@/domain/destinations/replies';
import { extendPointer, splitPointer } from '@/domain/json/pointer';
import { enterScope, findScope, type MaskPolicy } from '@/domain/masking/policy';

const MAX_TEXT_LENGTH = 300;
const MAX_ERRORS_READ = 1000;

function nameType(type: string): string {
  if (type === 'null') return type;
  return /^[aeiou]/.test(type) ? `an ${type}` : `a ${type}`;
}

/** Whatever is quoted comes from the schema. */
function toViolation({ keyword, instancePath: path, params, message }: ErrorObject): Violation {
  const member = (name: string): string => extendPointer(path, String(params[name]));
  switch (keyword) {
    case 'required':
    case 'dependencies':
    case 'dependentRequired':
      return { path: member('missingProperty'), message: 'is required' };
    case 'additionalProperties':
      return { path: member('additionalProperty'), message: 'is not allowed' };
    case 'unevaluatedProperties':
      return { path: member('unevaluatedProperty'), message: 'is not allowed' };
    case 'propertyNames':
      return { path: member('propertyName'), message: 'has a name that is not allowed' };
    case 'false schema':
      return { path, message: 'is not allowed' };
    case 'type': {
      const types = String(params.type).split(',');
      return { path, message: `must be ${types.map(nameType).join(' or ')}` };
    }
    case 'const':
      return { path, message: `must be ${JSON.stringify(params.allowedValue)}` };
    case 'enum':
      return {
        path,
        message: `must be one of ${JSON.stringify(params.allowedValues).slice(1, -1)}`,
      };
    default:
      return { path, message: (message ?? 'breaks the contract').replace('NOT', 'not') };
  }
}

/** These say only which keys there are, and a hidden value's own key is shown. */
const ABOUT_KEYS = ['is required', 'is not allowed', 'has a name that is not allowed'];

/** The rule that a hidden value breaks tells of that value, and so do the keys beneath a masked path. */
export function stopAtMask(violation: Violation, policy: MaskPolicy): Violation {
  let scope = findScope(policy, []);
  let path = '';
  for (const segment of splitPointer(violation.path)) {
    if (scope.masked) return { path, message: 'holds something that breaks the contract' };
    scope = enterScope(scope, segment);
    path = extendPointer(path, segment);
  }
  const isShown = !scope.hiddenByDefault || ABOUT_KEYS.includes(violation.message);
  return isShown ? violation : { path, message: 'breaks the contract' };
}

export function toViolations(errors: ErrorObject[], policy: MaskPolicy): Violation[] {
  const distinct = new Map<string, Violation>();
  for (const error of errors.slice(0, MAX_ERRORS_READ)) {
    // These only repeat, from further out or further in, what another error says.
    if (error.keyword === 'if' || error.propertyName !== undefined) continue;
    const { path, message } = stopAtMask(toViolation(error), policy);
    distinct.set(`${path} ${message}`, {
      path: toStorable(path, MAX_TEXT_LENGTH),
      message: toStorable(message, MAX_TEXT_LENGTH),
    });
    if (distinct.size === MAX_VIOLATIONS) break;
  }
  const broken = errors.length > 0 && distinct.size === 0;
  return broken ? [{ path: '', message: 'breaks the contract' }] : [...distinct.values()];
}
