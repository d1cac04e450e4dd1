'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { DialogForm } from '@/components/forms/dialog-form';
import { Fold, summarise } from '@/components/forms/fold';
import { type ReadField } from '@/components/forms/form';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { can, canAnywhere } from '@/domain/access/abilities';
import type { CreatedToken, Token } from '@/domain/access/replies';
import type { ServiceScope, TokenAccess } from '@/domain/access/roles';
import type { CreateTokenInput } from '@/domain/access/token';
import { plural } from '@/domain/common/format';
import type { Destination } from '@/domain/setup/destination-replies';
import { AccessField, WhereField } from './personal-fields';

const DAY_MS = 24 * 60 * 60 * 1000;
/** No slug can be this. */
const ANY = '*';
const LIFETIMES = [
  { days: '7', label: 'In 7 days' },
  { days: '30', label: 'In 30 days' },
  { days: '90', label: 'In 90 days' },
  { days: '365', label: 'In a year' },
  { days: '', label: 'Never' },
];

const KIND_HELP: Record<Token['kind'], string> = {
  personal: 'Acts as you, with the roles that you hold at the time.',
  service: 'Does the job that you choose below, and nothing else.',
};

const JOBS = {
  report: { label: 'Report failures', scopes: ['report'] },
  confirm: { label: 'Confirm processed events', scopes: ['confirm'] },
  both: { label: 'Report and confirm', scopes: ['report', 'confirm'] },
  replay: { label: 'Request replays', scopes: ['replay'] },
  metrics: { label: 'Read metrics', scopes: ['metrics'] },
} satisfies Record<string, { label: string; scopes: ServiceScope[] }>;
type Job = keyof typeof JOBS;

const TIED = 'A confirmation closes an item, so such a token is tied to one destination.';
const JOB_HELP: Partial<Record<Job, string>> = {
  report: 'It outlasts your account.',
  confirm: TIED,
  both: TIED,
  replay:
    'For a deploy job. It sees no payload, and approvals apply. Its replays are in your name: you cannot approve them, and it stops if you leave.',
  metrics: 'For Prometheus. It reads counts and times for all teams, and no event.',
};

function toRequest(
  kind: Token['kind'],
  field: ReadField,
  destinations: string[] | null,
): CreateTokenInput {
  const days = Number(field('expiresAt'));
  const expiresAt = days ? new Date(Date.now() + days * DAY_MS).toISOString() : null;
  const token = { name: field('name'), expiresAt };
  if (kind === 'personal')
    return { ...token, access: field('access') as TokenAccess, destinations };
  const [job, destination] = [field('scopes') as Job, field('destination')];
  return {
    ...token,
    scopes: JOBS[job].scopes,
    destination: job === 'metrics' || destination === ANY ? null : destination,
  };
}

function ServiceFields({ error }: { error: unknown }): ReactNode {
  const me = useMe();
  const destinations = useWholeList<Destination>(['destinations'], '/destinations');
  const [job, setJob] = useState<Job>('report');
  const overAllTeams = can(me, 'configure', null);
  const anyAllowed = job === 'report' && overAllTeams;
  return (
    <>
      <Field label="Job" name="scopes" help={JOB_HELP[job]}>
        <Select value={job} onChange={(event) => setJob(event.target.value as Job)}>
          {Object.entries(JOBS).map(([value, { label }]) => (
            <option key={value} value={value} disabled={value === 'metrics' && !overAllTeams}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {job !== 'metrics' && (
        <Field label="Destination" name="destination" error={destinations.error?.message ?? error}>
          <Select required={!anyAllowed}>
            <option value={anyAllowed ? ANY : ''}>
              {anyAllowed ? 'Any destination' : 'Choose a destination'}
            </option>
            {destinations.data
              ?.filter(({ team }) => can(me, 'configure', team))
              .map(({ slug, name }) => (
                <option key={slug} value={slug}>
                  {name}
                </option>
              ))}
          </Select>
        </Field>
      )}
    </>
  );
}

export function TokenForm({ onMade }: { onMade: (token: CreatedToken) => void }): ReactNode {
  const isAdmin = canAnywhere(useMe(), 'configure');
  const queries = useQueryClient();
  const [kind, setKind] = useState<Token['kind']>('personal');
  const [chosen, setChosen] = useState<string[] | null>(null);
  const [chosenDays, setDays] = useState<string>();
  // An application whose token runs out unnoticed loses the failures that it reports.
  const days = chosenDays ?? (kind === 'service' ? '' : '90');
  const make = useMutation({
    mutationFn: (field: ReadField) =>
      api.post<CreatedToken>('/tokens', toRequest(kind, field, chosen)),
    // The reply holds the token, which should not stay in the cache.
    gcTime: 0,
    onSuccess: (token) => {
      void queries.invalidateQueries({ queryKey: ['tokens'] });
      onMade(token);
    },
  });
  const { error } = make;
  const where = chosen ? `at ${plural(chosen.length, 'destination')}` : 'everywhere';

  return (
    <DialogForm submitLabel="Make token" write={make} onSubmit={make.mutate}>
      <Field label="Name" name="name" error={error} help="Shown in the audit trail.">
        <Input autoComplete="off" placeholder="What will use it" required />
      </Field>
      <Field label="Kind" help={KIND_HELP[kind]}>
        <Select value={kind} onChange={(event) => setKind(event.target.value as Token['kind'])}>
          <option value="personal">Personal: for scripts and assistants</option>
          <option value="service" disabled={!isAdmin}>
            Service: {isAdmin ? 'for an application' : 'needs the admin role'}
          </option>
        </Select>
      </Field>
      {kind === 'personal' ? <AccessField /> : <ServiceFields error={error} />}
      <Fold
        title="Limits"
        summary={summarise([
          kind === 'personal' && `works ${where}`,
          days ? `expires in ${days} days` : 'never expires',
        ])}
      >
        {kind === 'personal' && <WhereField chosen={chosen} onChange={setChosen} error={error} />}
        <Field label="Expires" name="expiresAt" error={error}>
          <Select value={days} onChange={(event) => setDays(event.target.value)}>
            {LIFETIMES.map((lifetime) => (
              <option key={lifetime.days} value={lifetime.days}>
                {lifetime.label}
              </option>
            ))}
          </Select>
        </Field>
      </Fold>
    </DialogForm>
  );
}
