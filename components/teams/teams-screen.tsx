'use client';

import { Pencil } from 'lucide-react';
import { type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { deadLettersHref } from '@/components/links/dead-letters';
import { usePeople } from '@/components/queries/people';
import { useTeams } from '@/components/queries/teams';
import { ListScreen } from '@/components/settings/list-screen';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { ActionsTh, Table, Td, Th, Tr } from '@/components/ui/table';
import { can, permit } from '@/domain/access/abilities';
import type { Team } from '@/domain/access/replies';
import { TeamForm } from './team-form';

function Approvers({ team }: { team: string }): ReactNode {
  const { data, error } = usePeople();
  if (!data) return <span className="text-ink-faint">{error ? 'Could not be loaded' : '…'}</span>;
  const owners = data.filter((user) => !user.disabled && can(user, 'approve', team));
  if (owners.length > 0) return owners.map(({ name }) => name).join(', ');
  return (
    <span className="text-warning">
      Nobody.{' '}
      <Link href="/settings/people" className="link">
        Make someone an owner
      </Link>
    </span>
  );
}

function TeamsTable({
  teams,
  onRename,
}: {
  teams: Team[];
  onRename: (team: Team) => void;
}): ReactNode {
  const me = useMe();
  const permission = permit(me, 'configure', null);
  return (
    <Table
      label="Teams"
      head={
        <>
          <Th>Team</Th>
          {permission.allowed && <Th>Who approves</Th>}
          <Th className="max-sm:hidden">Dead letters</Th>
          <ActionsTh />
        </>
      }
    >
      {teams.map((team) => (
        <Tr key={team.slug}>
          <Td className="wrap-anywhere">
            <div className="font-medium">{team.name}</div>
            <div className="font-mono text-xs text-ink-faint">{team.slug}</div>
          </Td>
          {permission.allowed && (
            <Td className="text-ink-muted">
              <Approvers team={team.slug} />
            </Td>
          )}
          <Td className="text-ink-faint max-sm:hidden">
            {can(me, 'view', team.slug) ? (
              <Link href={deadLettersHref(`state:open owner:${team.slug}`)} className="link">
                Show open
              </Link>
            ) : (
              'You have no role here'
            )}
          </Td>
          <Td numeric className="w-0 pl-0">
            <Button
              size="sm"
              variant="ghost"
              icon={Pencil}
              aria-label={`Rename ${team.name}`}
              permission={permission}
              onClick={() => onRename(team)}
            />
          </Td>
        </Tr>
      ))}
    </Table>
  );
}

export function TeamsScreen(): ReactNode {
  return (
    <ListScreen
      title="Teams"
      description="A team owns destinations and their dead letters. Its owners approve what is risky."
      addLabel="Add a team"
      permission={permit(useMe(), 'configure', null)}
      query={useTeams()}
      keyOf={({ slug }) => slug}
      list={(teams, edit) => <TeamsTable teams={teams} onRename={edit} />}
      editTitle={({ name }) => `Rename ${name}`}
      form={(team, close) => <TeamForm team={team} onDone={close} />}
    />
  );
}
