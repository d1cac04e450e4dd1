'use client';

import { Ellipsis, KeyRound, Pencil, Plus, SearchX, UserCheck, UserX } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Input } from '@/components/ui/input';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { ALLOWED, permit, refused, type Permission } from '@/domain/access';
import type { User } from '@/domain/user';
import { PersonForm, SetPasswordForm, SwitchPersonForm } from './person-forms';
import { describeGrant, RoleBadges } from './roles';
import { usePeople } from './use-people';

type Task = { kind: 'add' } | { kind: 'edit' | 'password' | 'switch'; user: User };

function TaskDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const frame = { open: true, onOpenChange: onClose };
  if (task.kind === 'add') {
    return (
      <Dialog {...frame} title="Add a person">
        <PersonForm onDone={onClose} />
      </Dialog>
    );
  }
  const { user } = task;
  const { Form, ...words } = {
    edit: { Form: PersonForm, title: `Edit ${user.name}`, description: user.email },
    password: {
      Form: SetPasswordForm,
      title: `Set a new password for ${user.name}`,
      description: 'This signs them out everywhere. Their tokens go on working.',
    },
    switch: {
      Form: SwitchPersonForm,
      title: `${user.disabled ? 'Enable' : 'Disable'} ${user.name}?`,
      description: user.disabled
        ? 'Their password, roles and personal tokens will work again.'
        : 'They are signed out at once and their personal tokens stop working. Their history stays, and so do the service tokens that they made.',
    },
  }[task.kind];
  return (
    <Dialog {...frame} {...words}>
      <Form user={user} onDone={onClose} />
    </Dialog>
  );
}

function PersonRow({ user, onTask }: { user: User; onTask: (task: Task) => void }): ReactNode {
  const isMe = useMe().id === user.id;
  const notForMe = (reason: string): Permission => (isMe ? refused(reason) : ALLOWED);
  const label = `Actions for ${user.email}`;
  return (
    <Tr>
      <Td className="wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">
          <span className={user.disabled ? 'text-ink-faint' : undefined}>{user.name}</span>
          {isMe && <Badge tone="accent">You</Badge>}
          {user.disabled && <Badge tone="warning">Disabled</Badge>}
        </div>
        <div className="text-xs text-ink-faint">{user.email}</div>
        <div className="my-1 sm:hidden">
          <RoleBadges roles={user.roles} />
        </div>
      </Td>
      <Td className="max-sm:hidden">
        <RoleBadges roles={user.roles} />
      </Td>
      <Td className="text-ink-muted max-sm:hidden">
        {user.lastSignInAt ? <Time at={user.lastSignInAt} /> : 'Never'}
      </Td>
      <Td numeric className="w-0 pl-0">
        <Menu trigger={<Button size="sm" variant="ghost" icon={Ellipsis} aria-label={label} />}>
          <MenuItem icon={Pencil} onSelect={() => onTask({ kind: 'edit', user })}>
            Edit name and roles
          </MenuItem>
          <MenuItem
            icon={KeyRound}
            permission={notForMe('Change your own under Account.')}
            onSelect={() => onTask({ kind: 'password', user })}
          >
            Set a new password
          </MenuItem>
          <MenuSeparator />
          <MenuItem
            icon={user.disabled ? UserCheck : UserX}
            danger={!user.disabled}
            permission={notForMe('Another admin has to do this.')}
            onSelect={() => onTask({ kind: 'switch', user })}
          >
            {user.disabled ? 'Enable' : 'Disable'}
          </MenuItem>
        </Menu>
      </Td>
    </Tr>
  );
}

function matches({ name, email, roles }: User, search: string): boolean {
  const haystack = [name, email, ...roles.map(describeGrant)].join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(' ')
    .every((word) => haystack.includes(word));
}

function PeopleTable({
  users,
  onTask,
}: {
  users: User[];
  onTask: (task: Task) => void;
}): ReactNode {
  if (users.length === 0) return <EmptyState icon={SearchX} title="Nobody matches" />;
  return (
    <Table label="People">
      <thead>
        <tr>
          <Th>Person</Th>
          <Th className="max-sm:hidden">Roles</Th>
          <Th className="max-sm:hidden">Last sign-in</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {users.map((user) => (
          <PersonRow key={user.id} user={user} onTask={onTask} />
        ))}
      </tbody>
    </Table>
  );
}

export function PeopleScreen(): ReactNode {
  const permission = permit(useMe(), 'configure', null);
  const people = usePeople();
  const [search, setSearch] = useQueryState('q', { defaultValue: '' });
  const [task, setTask] = useState<Task | null>(null);

  const add = (
    <Button
      variant="primary"
      icon={Plus}
      permission={permission}
      onClick={() => setTask({ kind: 'add' })}
    >
      Add a person
    </Button>
  );

  return (
    <>
      <PageHeader title="People" actions={add} />
      <PageBody>
        <div className="-mb-3 flex flex-wrap items-center justify-between gap-2">
          <p className="text-ink-faint">
            Who can sign in, and what they may do in each team. Changes apply at once.
          </p>
          {permission.allowed && (
            <div className="w-full sm:w-56">
              <Input
                type="search"
                aria-label="Find people"
                placeholder="Name, email, role or team"
                value={search}
                onChange={(event) => void setSearch(event.target.value)}
              />
            </div>
          )}
        </div>
        <Card flush>
          <Loaded query={people}>
            {(users) => (
              <PeopleTable users={users.filter((user) => matches(user, search))} onTask={setTask} />
            )}
          </Loaded>
        </Card>
      </PageBody>
      {task && <TaskDialog task={task} onClose={() => setTask(null)} />}
    </>
  );
}
