import type { ReactNode } from 'react';
import type { ReadField } from '@/components/forms/form';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { MIN_PASSWORD_LENGTH } from '@/domain/access/user';
import type { FieldError } from '@/domain/common/replies';

const REPEAT = 'repeatedPassword';

/** With no email to reset it by, a typo would lock someone out. */
export function checkRepeat(field: ReadField, name: string): FieldError[] {
  if (field(name) === field(REPEAT)) return [];
  return [{ field: REPEAT, message: 'The two passwords are not the same.' }];
}

interface PasswordProps {
  label: string;
  name: string;
  error: unknown;
}

export function NewPasswordFields({ label, name, error }: PasswordProps): ReactNode {
  return (
    <>
      <Field {...{ label, name, error }} help={`At least ${MIN_PASSWORD_LENGTH} characters.`}>
        <Input type="password" autoComplete="new-password" required />
      </Field>
      <Field label="Type it again" name={REPEAT} error={error}>
        <Input type="password" autoComplete="new-password" required />
      </Field>
    </>
  );
}
