'use client';

import { Plus, SearchX } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { usePeople } from '@/components/queries/people';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/input';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { permit } from '@/domain/access/abilities';
import type { User } from '@/domain/access/replies';
import { NewLink, type Link } from './new-link';
import { PersonMenu } from './person-menu';
import { describeGrant, RoleBadges } from './roles';
import { TaskDialog, type Task } from './task-dialog';

function WayIn({ user: { sso, invite, hasPassword } }: { user: User }): ReactNode {
  const { passwords, provider } = useMe().signIn;
  if (sso) return 'Single sign-on';
  if (passwords && invite?.expired) return <Badge tone="warning">Link expired</Badge>;
  if (passwords && invite) return <Badge tone="accent">Link not used yet</Badge>;
  if (passwords && hasPassword) return 'Password';
  return provider ? 'Single sign-on, not used yet' : <Badge tone="warning">Needs a link</Badge>;
}

function PersonRow({ user, onTask }: { user: User; onTask: (task: Task) => void }): ReactNode {
  const isMe = useMe().id === user.id;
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
        <WayIn user={user} />
      </Td>
      <Td className="text-ink-muted max-sm:hidden">
        {user.lastSignInAt ? <Time at={user.lastSignInAt} /> : 'Never'}
      </Td>
      <Td numeric className="w-0 pl-0">
        <PersonMenu user={user} onTask={onTask} />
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
    <Table
      label="People"
      head={
        <>
          <Th>Person</Th>
          <Th className="max-sm:hidden">Roles</Th>
          <Th className="max-sm:hidden">Signs in by</Th>
          <Th className="max-sm:hidden">Last sign-in</Th>
          <ActionsTh />
        </>
      }
    >
      {users.map((user) => (
        <PersonRow key={user.id} user={user} onTask={onTask} />
      ))}
    </Table>
  );
}

export function PeopleScreen(): ReactNode {
  const me = useMe();
  const permission = permit(me, 'configure', null);
  const people = usePeople();
  const [search, setSearch] = useQueryState('q', { defaultValue: '' });
  const [task, setTask] = useState<Task | null>(null);
  const [link, setLink] = useState<Link | null>(null);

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
            Who can sign in, and what they may do in each team.{' '}
            {me.signIn.rolesFromGroups
              ? `With ${me.signIn.provider}, groups give the roles at each sign-in.`
              : 'Changes apply at once.'}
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
        {link && <NewLink link={link} onDone={() => setLink(null)} />}
        <Card flush>
          <Loaded query={people}>
            {(users) => (
              <PeopleTable users={users.filter((user) => matches(user, search))} onTask={setTask} />
            )}
          </Loaded>
        </Card>
      </PageBody>
      {task && <TaskDialog task={task} onLink={setLink} onClose={() => setTask(null)} />}
    </>
  );
}
