import { Command } from 'cmdk';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { useGroupChange } from '@/components/queries/group';
import { ErrorCallout } from '@/components/ui/callout';
import { Dialog } from '@/components/ui/dialog';
import { ExactText } from '@/components/ui/exact-text';
import { Input } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import type { Person } from '@/domain/access/replies';

const MAX_CHOICES = 8;

interface AssignProps {
  groupId: string;
  /** The group's title. */
  cause: string;
  onClose: () => void;
}

export function AssignDialog({ groupId, cause, onClose }: AssignProps): ReactNode {
  const me = useMe();
  const [text, setText] = useState('');
  const people = useWholeList<Person>(['assignees', groupId], `/groups/${groupId}/assignees`);
  const change = useGroupChange(groupId);
  const choices = [
    { email: me.email, label: `${me.name} (me)` },
    { email: null, label: 'Nobody' },
    ...(people.data ?? [])
      .filter(({ id }) => id !== me.id)
      .map(({ email, name }) => ({ email, label: name })),
  ].filter(({ email, label }) =>
    `${label} ${email ?? ''}`.toLowerCase().includes(text.trim().toLowerCase()),
  );

  function assign(assignee: string | null): void {
    if (change.isPending) return;
    change.mutate(
      { assignee },
      {
        onSuccess: (group) => {
          toast.success(`Group ${groupId} is assigned to ${group.assignee?.name ?? 'nobody'}`);
          onClose();
        },
      },
    );
  }

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Assign group ${groupId}`}
      description={
        <span className="wrap-anywhere">
          The assignee looks after every dead letter with the cause “<ExactText>{cause}</ExactText>
          ”.
        </span>
      }
    >
      <Command label="Assignee" shouldFilter={false} loop vimBindings={false}>
        <Command.Input asChild value={text} onValueChange={setText}>
          <Input placeholder="A name or an email" />
        </Command.Input>
        <Command.List className="-mx-2 mt-2 -mb-2">
          {choices.slice(0, MAX_CHOICES).map(({ email, label }) => (
            <Command.Item
              key={email}
              value={email ?? 'nobody'}
              onSelect={() => assign(email)}
              className="flex h-8 cursor-pointer items-center gap-2.5 rounded-md px-2 aria-selected:bg-selected"
            >
              <span className="min-w-0 flex-1 truncate">{label}</span>
              <span className="max-w-48 truncate text-xs text-ink-faint">{email}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command>
      {choices.length === 0 && people.data && (
        <p role="status" className="mt-3 text-ink-faint">
          Nobody who can operate on this group matches.
        </p>
      )}
      <ErrorCallout error={change.error ?? people.error} className="mt-4" />
    </Dialog>
  );
}
