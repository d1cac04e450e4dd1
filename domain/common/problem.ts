import { STATUS_BY_CODE, type ProblemCode } from './problem-codes';
import type { FieldError, ProblemExtras } from './replies';

/** A refusal whose message is safe to show to the caller. */
export class Problem extends Error {
  readonly status: (typeof STATUS_BY_CODE)[ProblemCode];

  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extras: ProblemExtras = {},
  ) {
    super(detail);
    this.name = 'Problem';
    this.status = STATUS_BY_CODE[code];
  }
}

export function invalidFields(errors: FieldError[], extras?: ProblemExtras): Problem {
  const detail = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
  return new Problem('invalid', detail, { ...extras, errors });
}

export function invalidField(field: string, message: string, extras?: ProblemExtras): Problem {
  return invalidFields([{ field, message }], extras);
}
