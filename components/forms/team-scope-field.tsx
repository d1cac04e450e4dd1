import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useTeams } from '@/components/queries/teams';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { can, teamsWith } from '@/domain/access/abilities';

interface Props {
  stored: string | null | undefined;
  help: string;
  error: unknown;
}

/** The field `team` of a setting for one team, or, when it is empty, for all. */
export function TeamScopeField({ stored, help, error }: Props): ReactNode {
  const me = useMe();
  const teams = useTeams();
  const mine = teamsWith(me, 'configure');
  const [team, setTeam] = useState(stored ?? (mine === 'all' ? '' : (mine[0] ?? '')));
  // Until the teams have loaded, the form must still send the one that is chosen.
  const choices = teams.data ?? (team ? [{ slug: team, name: team }] : []);
  return (
    <Field label="Team" name="team" error={teams.error?.message ?? error} help={help}>
      <Select value={team} onChange={(event) => setTeam(event.target.value)}>
        {mine === 'all' && <option value="">All teams</option>}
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
