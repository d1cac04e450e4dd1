import { fieldErrorsOf } from '@/components/api/field-errors';
import { onePerField } from '@/domain/common/mistakes';
import { invalidFields } from '@/domain/common/problem';
import type { FieldError } from '@/domain/common/replies';

const UNKNOWN_FIELD = 'unfinished';

/**
 * For a form that finds some mistakes itself. The rest should show at the same time, so the request
 * goes anyway, with a field for which the API must refuse it. The refusal names every bad field.
 */
export async function sendUnlessWrong<Reply>(
  own: FieldError[],
  body: object,
  send: (body: object) => Promise<Reply>,
): Promise<Reply> {
  if (own.length === 0) return send(body);
  const others = await send({ ...body, [UNKNOWN_FIELD]: true }).then(() => [], fieldErrorsOf);
  throw invalidFields(
    onePerField([...own, ...others.filter(({ field }) => field !== UNKNOWN_FIELD)]),
  );
}
