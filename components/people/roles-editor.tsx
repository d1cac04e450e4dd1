'use client';

import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTeams } from '@/components/queries/teams';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { fieldError } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Select } from '@/components/ui/input';
import type { Grant } from '@/domain/access/replies';
import { ROLES, type Role } from '@/domain/access/roles';
import { ROLE_LABEL, ROLE_SUMMARY } from './roles';

/** The least access, in a team that is still to be chosen. */
export const NEW_GRANT: Grant = { role: 'viewer', team: '' };
/** No slug holds an asterisk. */
const ALL_TEAMS = '*';

interface RolesEditorProps {
  roles: Grant[];
  onChange: (roles: Grant[]) => void;
  error: unknown;
}

export function RolesEditor({ roles, onChange, error }: RolesEditorProps): ReactNode {
  const teams = useTeams();
  // Until the teams load, a role held in one of them must not look like a role in all.
  const options =
    teams.data ??
    [...new Set(roles.flatMap(({ team }) => team || []))].map((slug) => ({ slug, name: slug }));

  return (
    <fieldset className="flex min-w-0 flex-col gap-2.5">
      <legend className="mb-1.5 font-medium">Roles</legend>
      {roles.map((grant, index) => {
        const change = (part: Partial<Grant>): void =>
          onChange(roles.with(index, { ...grant, ...part }));
        const mistake = fieldError(error, `roles[${index}]`);
        return (
          <div key={index}>
            <div className="flex items-center gap-2">
              <Select
                aria-label={`Role ${index + 1}`}
                className="w-28 shrink-0"
                value={grant.role}
                onChange={(event) => change({ role: event.target.value as Role })}
              >
                {ROLES.map((role) => (
                  <option key={role} value={role}>
                    {ROLE_LABEL[role]}
                  </option>
                ))}
              </Select>
              <span className="text-ink-faint">in</span>
              <Select
                aria-label={`Team of role ${index + 1}`}
                className="min-w-0 flex-1"
                required
                aria-invalid={mistake ? true : undefined}
                value={grant.team ?? ALL_TEAMS}
                onChange={({ target }) =>
                  change({ team: target.value === ALL_TEAMS ? null : target.value })
                }
              >
                <option value="" disabled>
                  Which team?
                </option>
                {options.map(({ slug, name }) => (
                  <option key={slug} value={slug}>
                    {name}
                  </option>
                ))}
                <option value={ALL_TEAMS}>All teams</option>
              </Select>
              <Button
                variant="ghost"
                icon={X}
                aria-label={`Remove role ${index + 1}`}
                onClick={() => onChange(roles.toSpliced(index, 1))}
              />
            </div>
            <FieldMessage message={mistake} />
            <p className="mt-1 text-xs text-ink-faint">{ROLE_SUMMARY[grant.role]}</p>
          </div>
        );
      })}
      {roles.length === 0 && (
        <p className="text-ink-faint">With no role they can sign in, but see nothing.</p>
      )}
      <ErrorCallout error={teams.error} />
      <Button
        size="sm"
        icon={Plus}
        className="self-start"
        onClick={() => onChange([...roles, NEW_GRANT])}
      >
        Add a role
      </Button>
    </fieldset>
  );
}
