'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Scale, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { onSubmitFields } from '@/components/forms/form';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Textarea } from '@/components/ui/input';
import type { Permission } from '@/domain/access/replies';
import type { LegalHold } from '@/domain/destinations/replies';

interface Decision {
  /** Where the reason is posted, under /api/v1. */
  path: string;
  label: string;
  title: ReactNode;
  description: string;
  confirm: string;
  icon: LucideIcon;
  danger?: boolean;
  permission: Permission;
  children?: ReactNode;
}

function ReasonForm({ decision, onDone }: { decision: Decision; onDone: () => void }): ReactNode {
  const queries = useQueryClient();
  const [reason, setReason] = useState('');
  const decide = useMutation({
    mutationFn: () => api.post(decision.path, { reason }),
    onSuccess: async () => {
      onDone();
      // A body on the screen is not asked for again, since it may just have been erased.
      await queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'body' });
    },
  });
  return (
    <form
      noValidate
      className="flex flex-col gap-3"
      onSubmit={onSubmitFields(() => decide.mutate())}
    >
      <Field
        label="Reason"
        name="reason"
        error={decide.error}
        help="It stays in the audit trail for good, so give a case number and no personal data."
      >
        <Textarea required value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
      {decision.children}
      <ErrorCallout error={decide.error} />
      <DialogFooter>
        <Button
          type="submit"
          variant={decision.danger ? 'danger' : 'primary'}
          busy={decide.isPending}
        >
          {decision.confirm}
        </Button>
      </DialogFooter>
    </form>
  );
}

/** A button that asks why, for the audit trail, and then decides. */
export function DecisionButton(decision: Decision): ReactNode {
  const [open, setOpen] = useState(false);
  const { label, title, description, icon, permission } = decision;
  return (
    <>
      <Button size="sm" icon={icon} permission={permission} onClick={() => setOpen(true)}>
        {label}
      </Button>
      <Dialog open={open} onOpenChange={setOpen} title={title} description={description}>
        <ReasonForm decision={decision} onDone={() => setOpen(false)} />
      </Dialog>
    </>
  );
}

interface HoldButtonProps {
  /** Of the dead letter or the destination, under /api/v1. */
  path: string;
  name: string;
  hold: LegalHold | null;
  permission: Permission;
}

export function HoldButton({ path, name, hold, permission }: HoldButtonProps): ReactNode {
  const words = hold
    ? {
        path: `${path}/legal-hold/release`,
        label: 'Release hold',
        title: `Release the legal hold on ${name}`,
        description: 'Whatever is past its retention time will be pruned within minutes.',
        confirm: 'Release',
      }
    : {
        path: `${path}/legal-hold`,
        label: 'Legal hold',
        title: `Place a legal hold on ${name}`,
        description:
          'Nothing of it is pruned or erased until an admin releases the hold. Replays go on as usual.',
        confirm: 'Place hold',
      };
  return <DecisionButton {...words} icon={Scale} permission={permission} />;
}
