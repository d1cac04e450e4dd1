/* So that one refusal names every bad field, and nobody has to find them one request at a time. */
import { invalidFields, Problem } from './problem';
import type { FieldError } from './replies';

/** The fields that `error` refuses. Any other error is thrown on. */
export function mistakesIn(error: unknown): FieldError[] {
  if (error instanceof Problem && error.code === 'invalid' && error.extras.errors)
    return error.extras.errors;
  throw error;
}

/** Of several messages for a field, the first. */
export function onePerField(errors: FieldError[]): FieldError[] {
  return errors.filter(({ field }, at) => errors.findIndex((one) => one.field === field) === at);
}

/** Runs every check, even after one has refused a field, and gives their results. */
export function checkAll<const Results extends unknown[]>(checks: {
  [Index in keyof Results]: () => Results[Index];
}): Results {
  const errors: FieldError[] = [];
  const results = checks.map((check) => {
    try {
      return check();
    } catch (error) {
      return errors.push(...mistakesIn(error));
    }
  });
  if (errors.length > 0) throw invalidFields(onePerField(errors));
  return results as Results;
}
