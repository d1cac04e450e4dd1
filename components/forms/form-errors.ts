import { useEffect, useState } from 'react';
import type { FieldError } from '@/domain/common/replies';

const FIRST_INVALID = '[aria-invalid="true"], [data-invalid] :is(input, select, button):enabled';

export function focusFirstError(): void {
  const scope = [...document.querySelectorAll('[role="dialog"]')].at(-1) ?? document;
  const first = scope.querySelector<HTMLElement>(FIRST_INVALID);
  first?.focus();
  first?.scrollIntoView({ block: 'center' });
}

export function findError(errors: FieldError[], name: string): string | undefined {
  const found = errors.find(({ field }) => field === name || field.startsWith(`${name}[`));
  const line = found?.field.match(/Paths\[(\d+)\]$/)?.[1];
  return line ? `Path ${Number(line) + 1}: ${found?.message}` : found?.message;
}

/** A long form's mistakes, its own and the server's. Setting some takes the person to the first. */
export function useFormErrors(): [FieldError[], (errors: FieldError[]) => void] {
  const [errors, setErrors] = useState<FieldError[]>([]);
  useEffect(() => {
    if (errors.length > 0) focusFirstError();
  }, [errors]);
  return [errors, setErrors];
}
