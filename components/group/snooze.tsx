import { Bell, BellOff } from 'lucide-react';
import { useState, type FormEvent, type ReactNode } from 'react';
import { useGroupChange } from '@/components/queries/group';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { useZone } from '@/components/ui/clock';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import type { GroupDetail } from '@/domain/triage/group-replies';

const SPANS_IN_HOURS = { '1 hour': 1, '4 hours': 4, '1 day': 24, '1 week': 168 };

function inHours(hours: number): Date {
  return new Date(Date.now() + hours * 3_600_000);
}

function SnoozeDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const inUtc = useZone() === 'utc';
  const [typed, setTyped] = useState('');
  const { mutate, isPending, error } = useGroupChange(id);
  const snooze = (until: Date): void =>
    mutate({ snoozedUntil: until.toJSON() ?? '' }, { onSuccess: onClose });

  function submit(event: FormEvent): void {
    event.preventDefault();
    snooze(new Date(inUtc ? `${typed}Z` : typed));
  }

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title="Snooze this group"
      description="It leaves everyone’s Triage list until then, and its items stay open. It wakes early if it is emptied and comes back, or grows far faster."
    >
      <div className="mb-4 grid grid-cols-4 gap-2">
        {Object.entries(SPANS_IN_HOURS).map(([label, hours]) => (
          <Button key={label} onClick={() => snooze(inHours(hours))}>
            {label}
          </Button>
        ))}
      </div>
      <form onSubmit={submit}>
        <Field
          label={`Or until, in ${inUtc ? 'UTC' : 'local time'}`}
          name="snoozedUntil"
          error={error}
        >
          <Input
            type="datetime-local"
            required
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Field>
        <ErrorCallout error={error} className="mt-3" />
        <DialogFooter>
          <Button type="submit" variant="primary" busy={isPending}>
            Snooze
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

/** One button throughout, so that focus stays on it when the dialog closes. */
export function SnoozeButton({ group }: { group: GroupDetail }): ReactNode {
  const [open, setOpen] = useState(false);
  const { mutate, isPending } = useGroupChange(group.id);
  const wake = (): void =>
    mutate({ snoozedUntil: null }, { onError: ({ message }) => toast.error(message) });
  const look = group.snoozedUntil
    ? { icon: Bell, children: 'End snooze', permission: group.can.change, onClick: wake }
    : {
        icon: BellOff,
        children: 'Snooze',
        permission: group.can.snooze,
        onClick: () => setOpen(true),
      };
  return (
    <>
      <Button variant="ghost" busy={isPending} {...look} />
      {open && <SnoozeDialog id={group.id} onClose={() => setOpen(false)} />}
    </>
  );
}
