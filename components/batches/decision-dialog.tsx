'use client';

import type { UseMutationResult } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { problemOf } from '@/components/api/client';
import { ReasonForm } from '@/components/forms/reason-form';
import { Callout } from '@/components/ui/callout';
import { Dialog } from '@/components/ui/dialog';
import { toast } from '@/components/ui/toast';
import type { Permission } from '@/domain/access/replies';
import { useCloseDialog } from './dialog-host';

/** No verdict came back, so the call may have been carried out. */
function isReplyLost(error: unknown): boolean {
  return Boolean(error) && (problemOf(error)?.status ?? 503) > 500;
}

/** For a button with no dialog, which may have left the page by the time that its call fails. */
export function toastFailure(error: Error): void {
  const description = isReplyLost(error)
    ? 'Your request may have arrived all the same. This page shows how the batch stands.'
    : undefined;
  toast.error(error.message, { description });
}

interface Standing {
  /** What has happened since the dialog opened, a sentence each. */
  news: string[];
  /** Whether the decision can still be made. */
  permission: Permission;
  write: Pick<UseMutationResult, 'isPending' | 'error'>;
}

/** Tells someone in a dialog what has changed behind it, and what became of a call with no reply. */
export function Meanwhile({ news, permission, write }: Standing): ReactNode {
  const isLost = isReplyLost(write.error);
  const lines = permission.allowed ? news : [...news, permission.reason];
  const title = isLost ? 'No reply came, but since you opened this' : 'Since you opened this';
  return (
    <div role="status">
      {!write.isPending && lines.length > 0 && (
        <Callout tone="warning" title={`${title}:`} className="mb-4">
          {lines.map((line, index) => (
            <p key={index}>{line}</p>
          ))}
        </Callout>
      )}
      {isLost && lines.length === 0 && (
        <Callout tone="warning" title="No reply came" className="mb-4">
          If your request arrived all the same, that will show here. It is safe to try again.
        </Callout>
      )}
    </div>
  );
}

/** The error that `Meanwhile` does not already explain. */
export function unexplained({ news, permission, write: { error } }: Standing): unknown {
  return !permission.allowed || (news.length > 0 && isReplyLost(error)) ? null : error;
}

export interface DecisionText extends Omit<
  ComponentProps<typeof ReasonForm>,
  'busy' | 'error' | 'onSubmit' | 'permission'
> {
  title: string;
  description: string;
  /** Shown once it is done, since its subject may then have left the page. */
  doneText: string;
}

type Props = DecisionText & Standing & { send: (reason: string | undefined) => Promise<unknown> };

/** Confirms one decision, and takes its reason. Only its own success, or the person, closes it. */
export function DecisionDialog(props: Props): ReactNode {
  const { title, description, doneText, send, news, permission, write, children, ...form } = props;
  const close = useCloseDialog();

  function submit(reason: string): void {
    send(reason === '' && form.optional ? undefined : reason).then(
      () => {
        toast.success(doneText);
        close();
      },
      () => undefined, // The form shows the error.
    );
  }

  return (
    <Dialog open onOpenChange={close} {...{ title, description }}>
      <Meanwhile {...{ news, permission, write }} />
      <ReasonForm
        {...form}
        closeLabel={permission.allowed ? form.closeLabel : 'Close'}
        permission={permission}
        busy={write.isPending}
        error={unexplained(props)}
        onSubmit={submit}
      >
        {children}
      </ReasonForm>
    </Dialog>
  );
}
