'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Archive, ArchiveRestore, Ellipsis, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { ReasonForm } from '@/components/forms/reason-form';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Menu, MenuItem } from '@/components/ui/menu';
import { toast } from '@/components/ui/toast';
import type { Permission } from '@/domain/access/replies';

type Command = 'archive' | 'restore' | 'remove';

/** What differs between destinations and endpoints. */
export interface ArchiveKind {
  /** Of the list, in the API and in the console. */
  path: string;
  href: string;
  /** What each command does. */
  words: Record<Command, string>;
}

interface Props {
  kind: ArchiveKind;
  subject: {
    slug: string;
    name: string;
    archivedAt: string | null;
    can: Record<'configure' | 'archive' | 'remove', Permission> & { restore?: Permission };
  };
}

type DialogProps = Props & { command: Command; onClose: () => void };

function ArchiveDialog({ kind, subject, command, onClose }: DialogProps): ReactNode {
  const queryClient = useQueryClient();
  const write = useMutation({
    mutationFn: (reason: string) =>
      api.post(`${kind.path}/${subject.slug}/${command}`, { reason: reason || undefined }),
    onSuccess: () => queryClient.invalidateQueries().then(onClose),
  });
  const verb = command === 'archive' ? 'Archive' : 'Restore';
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`${verb} ${subject.name}?`}
      description={kind.words[command]}
    >
      <ReasonForm
        optional
        submitLabel={verb}
        busy={write.isPending}
        error={write.error}
        onSubmit={write.mutate}
      />
    </Dialog>
  );
}

function RemoveDialog({ kind, subject: { slug, name }, onClose }: DialogProps): ReactNode {
  const router = useRouter();
  const queryClient = useQueryClient();
  const remove = useMutation({
    mutationFn: () => api.delete(`${kind.path}/${slug}`),
    onSuccess: () => {
      toast.success(`Removed ${name}`);
      router.push(kind.href);
      // Marked stale only: this page must not ask again for what is gone.
      void queryClient.invalidateQueries({ refetchType: 'none' });
    },
  });
  return (
    <ConfirmDialog
      title={`Remove ${name}?`}
      description={kind.words.remove}
      verb="Remove"
      write={remove}
      onClose={onClose}
    />
  );
}

/** For the notice that says that it is archived. */
export function RestoreButton({ kind, subject }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const { can } = subject;
  return (
    <>
      <Button size="sm" permission={can.restore ?? can.configure} onClick={() => setIsOpen(true)}>
        Restore
      </Button>
      {isOpen && (
        <ArchiveDialog {...{ kind, subject }} command="restore" onClose={() => setIsOpen(false)} />
      )}
    </>
  );
}

export function ArchiveMenu({ kind, subject }: Props): ReactNode {
  const [command, setCommand] = useState<Command | null>(null);
  const { archivedAt, can } = subject;
  const Chosen = command === 'remove' ? RemoveDialog : ArchiveDialog;
  return (
    <>
      <Menu trigger={<Button icon={Ellipsis} aria-label="More" />}>
        {archivedAt === null ? (
          <MenuItem icon={Archive} permission={can.archive} onSelect={() => setCommand('archive')}>
            Archive
          </MenuItem>
        ) : (
          <MenuItem
            icon={ArchiveRestore}
            permission={can.restore ?? can.configure}
            onSelect={() => setCommand('restore')}
          >
            Restore
          </MenuItem>
        )}
        <MenuItem
          danger
          icon={Trash2}
          permission={can.remove}
          onSelect={() => setCommand('remove')}
        >
          Remove
        </MenuItem>
      </Menu>
      {command && <Chosen {...{ kind, subject, command }} onClose={() => setCommand(null)} />}
    </>
  );
}
