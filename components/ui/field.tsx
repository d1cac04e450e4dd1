'use client';

import clsx from 'clsx';
import { createContext, use, useId, type ReactNode } from 'react';
import { fieldErrorsOf } from '@/components/api/field-errors';
import { FieldMessage } from './field-message';

interface ControlProps {
  id?: string;
  name?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
}

const FieldContext = createContext<ControlProps>({});

/** What ties a control to the `Field` around it. */
export function useFieldControl(): ControlProps {
  return use(FieldContext);
}

/** The message that a failed call holds for one field, or for anything inside it. */
export function fieldError(error: unknown, name: string): string | undefined {
  return fieldErrorsOf(error).find(
    ({ field }) => field === name || field.startsWith(`${name}.`) || field.startsWith(`${name}[`),
  )?.message;
}

interface FieldProps {
  label: ReactNode;
  /** The field's name in the API, such as `retry.maxAttempts`; also the control's `name`. */
  name?: string;
  help?: ReactNode;
  /** A message, or a mutation's `error`, from which the message for `name` is taken. */
  error?: unknown;
  optional?: boolean;
  className?: string;
  children: ReactNode;
}

/** A label, help and error around one Input, Textarea or Select, which it wires up by itself. */
export function Field(props: FieldProps): ReactNode {
  const { label, name, help, error, optional, className, children } = props;
  const id = useId();
  const message = typeof error === 'string' ? error : name && fieldError(error, name);
  const control = {
    id,
    name,
    'aria-describedby': clsx(message && `${id}-error`, help && `${id}-help`) || undefined,
    'aria-invalid': message ? true : undefined,
  };
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1.5', className)}>
      <div className="flex items-baseline justify-between gap-2">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-xs text-ink-faint">Optional</span>}
      </div>
      <FieldContext value={control}>{children}</FieldContext>
      <FieldMessage id={`${id}-error`} message={message} className="" />
      {help && (
        <p id={`${id}-help`} className="text-xs text-ink-faint">
          {help}
        </p>
      )}
    </div>
  );
}
