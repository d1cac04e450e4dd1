'use client';

import { useState, type FormEvent, type KeyboardEvent, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Textarea } from '@/components/ui/input';
import type { Permission } from '@/domain/access/replies';

interface ReasonFormProps {
  submitLabel: string;
  closeLabel?: string;
  placeholder?: string;
  help?: string;
  optional?: boolean;
  danger?: boolean;
  permission?: Permission;
  busy: boolean;
  error: unknown;
  onSubmit: (reason: string) => void;
  /** Fields that come before the reason. */
  children?: ReactNode;
  /** Fields that follow it. */
  after?: ReactNode;
}

export function submitOnModifiedEnter(
  event: KeyboardEvent<HTMLTextAreaElement | HTMLFormElement>,
): void {
  if (event.key === 'Enter' && (event.metaKey || event.ctrlKey) && !event.repeat) {
    event.preventDefault();
    event.currentTarget.closest('form')?.requestSubmit();
  }
}

/** The inside of a dialog that asks why. */
export function ReasonForm(props: ReasonFormProps): ReactNode {
  const { submitLabel, closeLabel, placeholder, help, optional, danger, busy, error } = props;
  const [reason, setReason] = useState('');

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!busy && props.permission?.allowed !== false) props.onSubmit(reason.trim());
  }

  return (
    <form noValidate onSubmit={submit} onKeyDown={submitOnModifiedEnter}>
      {props.children}
      <Field label="Reason" name="reason" {...{ help, error, optional }}>
        <Textarea
          value={reason}
          placeholder={placeholder}
          aria-required={!optional}
          onChange={(event) => setReason(event.target.value)}
        />
      </Field>
      {props.after}
      <ErrorCallout error={error} className="mt-3" />
      <DialogFooter closeLabel={closeLabel}>
        <Button
          type="submit"
          variant={danger ? 'danger' : 'primary'}
          busy={busy}
          permission={props.permission}
          shortcut="mod+Enter"
        >
          {submitLabel}
        </Button>
      </DialogFooter>
    </form>
  );
}
