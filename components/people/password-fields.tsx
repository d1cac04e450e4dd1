import type { ReactNode } from 'react';
import type { ReadField } from '@/components/forms/form';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { MIN_PASSWORD_LENGTH } from '@/domain/access/user';
import { invalidField } from '@/domain/common/problem';

const REPEAT = 'repeatedPassword';

/** Throws when the two differ. With no email to reset it by, a typo would lock someone out. */
export function readNewPassword(field: ReadField, name: string): string {
  if (field(name) !== field(REPEAT))
    throw invalidField(REPEAT, 'The two passwords are not the same.');
  return field(name);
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
