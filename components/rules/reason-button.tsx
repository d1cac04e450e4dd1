'use client';

import { useState, type ComponentProps, type ReactNode } from 'react';
import { toast } from 'sonner';
import { ReasonForm } from '@/components/forms/reason-form';
import { useRuleWrite } from '@/components/queries/rules';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';

interface ReasonButtonProps {
  look: Pick<ComponentProps<typeof Button>, 'variant' | 'icon' | 'permission'>;
  label: string;
  title: string;
  description: string;
  doneText: string;
  needsReason?: boolean;
  danger?: boolean;
  send: (reason: string | undefined) => Promise<unknown>;
  /** Fields that come before the reason. */
  children?: ReactNode;
}

/** A button that confirms one decision about rules, and takes its reason. */
export function ReasonButton({
  look,
  label,
  title,
  description,
  doneText,
  needsReason,
  danger,
  send,
  children,
}: ReasonButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { mutateAsync, isPending, error, reset } = useRuleWrite(send);

  function submit(reason: string): void {
    mutateAsync(reason === '' && !needsReason ? undefined : reason).then(
      () => {
        toast.success(doneText);
        setOpen(false);
      },
      () => undefined, // The form shows the error.
    );
  }

  return (
    <>
      <Button
        {...look}
        onClick={() => {
          reset();
          setOpen(true);
        }}
      >
        {label}
      </Button>
      <Dialog onOpenChange={setOpen} {...{ open, title, description }}>
        <ReasonForm
          submitLabel={label}
          optional={!needsReason}
          busy={isPending}
          onSubmit={submit}
          {...{ danger, error }}
        >
          {children}
        </ReasonForm>
      </Dialog>
    </>
  );
}
