import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { usePeopleAction } from '@/components/queries/people';
import { Dialog } from '@/components/ui/dialog';
import type { User } from '@/domain/access/replies';
import { AddPersonForm } from './add-person-form';
import { issueLink, type Link } from './new-link';
import { EditPersonForm, SetPasswordForm } from './person-forms';

type Question = 'link' | 'withdraw' | 'unlink' | 'switch';
export type PersonTask = 'edit' | 'password' | Question;
export type Task = { kind: 'add' } | { kind: PersonTask; user: User };

interface Asked {
  title: string;
  description: string;
  verb: string;
  danger: boolean;
  act: () => Promise<unknown>;
  done: string;
}

function ask(question: Question, user: User, onLink: (link: Link) => void): Asked {
  const { id, name, disabled, hasPassword } = user;
  const verb = disabled ? 'Enable' : 'Disable';
  return {
    link: {
      title: hasPassword ? `Reset the password of ${name}?` : `Make a new link for ${name}?`,
      description: hasPassword
        ? 'Their password stops working and they are signed out everywhere. You get a link with which they choose another. Their tokens go on working.'
        : 'They choose a password with it. Any earlier link stops working.',
      verb: hasPassword ? 'Reset password' : 'Make link',
      danger: hasPassword,
      act: () => issueLink(user).then(onLink),
      done: `Made a link for ${name}`,
    },
    withdraw: {
      title: `Withdraw the link of ${name}?`,
      description: 'It stops working at once. You can make another later.',
      verb: 'Withdraw',
      danger: true,
      act: () => api.delete(`/users/${id}/invite`),
      done: `Withdrew the link of ${name}`,
    },
    unlink: {
      title: `Unlink ${name}?`,
      description:
        'They are signed out, and keep their roles and tokens. Whoever next signs in with their verified email gets this account. To keep someone out, disable them.',
      verb: 'Unlink',
      danger: true,
      act: () => api.post(`/users/${id}/unlink`),
      done: `Unlinked ${name}`,
    },
    switch: {
      title: `${verb} ${name}?`,
      description: disabled
        ? 'They can sign in again, and their roles and personal tokens will work.'
        : 'They are signed out at once and their personal tokens stop working. Their history stays, and so do the service tokens that they made.',
      verb,
      danger: !disabled,
      act: () => api.patch(`/users/${id}`, { disabled: !disabled }),
      done: `${verb}d ${name}`,
    },
  }[question];
}

function QuestionDialog({ asked, onClose }: { asked: Asked; onClose: () => void }): ReactNode {
  const { act, done, ...words } = asked;
  const action = usePeopleAction<void>(() => act().then(() => done), onClose);
  return <ConfirmDialog {...words} write={action} onClose={onClose} />;
}

interface TaskProps {
  task: Task;
  onLink: (link: Link) => void;
  onClose: () => void;
}

export function TaskDialog({ task, onLink, onClose }: TaskProps): ReactNode {
  const frame = { open: true, onOpenChange: onClose };
  if (task.kind === 'add') {
    return (
      <Dialog {...frame} title="Add a person">
        <AddPersonForm onLink={onLink} onDone={onClose} />
      </Dialog>
    );
  }
  const { kind, user } = task;
  if (kind === 'edit') {
    return (
      <Dialog {...frame} title={`Edit ${user.name}`}>
        <EditPersonForm user={user} onDone={onClose} />
      </Dialog>
    );
  }
  if (kind === 'password') {
    return (
      <Dialog
        {...frame}
        title={`Set a new password for ${user.name}`}
        description="This signs them out everywhere. Their tokens go on working."
      >
        <SetPasswordForm user={user} onDone={onClose} />
      </Dialog>
    );
  }
  return <QuestionDialog asked={ask(kind, user, onLink)} onClose={onClose} />;
}
