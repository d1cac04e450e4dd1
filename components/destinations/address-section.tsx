'use client';

import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { usePaged } from '@/components/api/use-paged';
import { Callout } from '@/components/ui/callout';
import { Checkbox } from '@/components/ui/checkbox';
import { Field } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Select } from '@/components/ui/input';
import { can } from '@/domain/access/abilities';
import type { Team } from '@/domain/access/replies';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';
import { FormSection, TextField, type Form, type FormWith } from './form-parts';
import { movesSecrets } from './form-request';
import { QueueField, WayField } from './queue-fields';

export function TeamField({ form }: { form: FormWith<'team'> }): ReactNode {
  const { team } = form.values;
  const me = useMe();
  const query = usePaged<Team>(['teams'], '/teams', {
    limit: MAX_PAGE_SIZE,
  });
  const teams = query.data?.filter(({ slug }) => slug === team || can(me, 'configure', slug));
  return (
    <Field
      label="Team"
      name="team"
      help="Owns its dead letters. Roles in this team decide who may see and act."
      error={form.errorAt('team') ?? (query.error && 'The other teams could not be loaded')}
    >
      <Select value={team} onChange={(event) => form.set({ team: event.target.value })}>
        {(teams ?? [{ slug: team, name: team }]).map(({ slug, name }) => (
          <option key={slug} value={slug}>
            {name}
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function AddressSection({ form }: { form: Form }): ReactNode {
  const { values, stored } = form;
  const takesAddress = !(stored?.placeholder && stored.archivedAt);
  return (
    <FormSection title="Address" description="Where replays go, and whose they are.">
      <div className="grid gap-5 sm:grid-cols-2">
        <TextField
          form={form}
          field="slug"
          label="Slug"
          help="What reports call it, such as billing. It never changes."
          className="font-mono"
          disabled={stored !== null}
        />
        <TextField form={form} field="name" label="Display name" optional />
      </div>
      {takesAddress && <WayField form={form} />}
      {takesAddress && <QueueField form={form} />}
      {takesAddress && values.kind === 'http' && (
        <TextField
          form={form}
          field="url"
          label="URL"
          help="Nixie POSTs each event here and follows no redirect. Only admins see the query."
          placeholder="https://…"
          inputMode="url"
          className="font-mono"
        />
      )}
      {movesSecrets(values, stored) && (
        <Callout tone="warning" title="The stored secrets were given for another server">
          <div className="mt-1 text-ink" data-invalid={form.errorAt('keepSecrets')}>
            <Checkbox
              label="Send them to the new address too"
              checked={values.keepSecrets}
              onCheckedChange={(checked) => form.set({ keepSecrets: checked === true })}
            />
            <FieldMessage message={form.errorAt('keepSecrets')} />
          </div>
        </Callout>
      )}
      <TeamField form={form} />
    </FormSection>
  );
}
