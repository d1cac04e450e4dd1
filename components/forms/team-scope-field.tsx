import { type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useTeams } from '@/components/queries/teams';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { can, teamsWith } from '@/domain/access/abilities';

/** All teams, for someone who may configure them all, and otherwise their first. */
export function useWidestScope(): string | null {
  const mine = teamsWith(useMe(), 'configure');
  return mine === 'all' ? null : (mine[0] ?? null);
}

export function describeScope(team: string | null): string {
  return team === null ? 'All teams' : `Team ${team}`;
}

interface Props {
  value: string | null;
  onChange: (team: string | null) => void;
  help: string;
  error: unknown;
}

/** The field `team` of a setting for one team, or, when it is null, for all. */
export function TeamScopeField({ value: team, onChange, help, error }: Props): ReactNode {
  const me = useMe();
  const teams = useTeams();
  // Until the teams have loaded, the form must still show the one that is chosen.
  const choices = teams.data ?? (team ? [{ slug: team, name: team }] : []);
  return (
    <Field label="Team" name="team" error={teams.error?.message ?? error} help={help}>
      <Select value={team ?? ''} onChange={(event) => onChange(event.target.value || null)}>
        {can(me, 'configure', null) && <option value="">All teams</option>}
        {choices
          .filter(({ slug }) => can(me, 'configure', slug))
          .map(({ slug, name }) => (
            <option key={slug} value={slug}>
              {name}
            </option>
          ))}
      </Select>
    </Field>
  );
}
