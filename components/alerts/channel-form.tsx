import { useMutation } from '@tanstack/react-query';
import { type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useEdits } from '@/components/api/use-edits';
import { DialogForm } from '@/components/forms/dialog-form';
import { Fold, summarise } from '@/components/forms/fold';
import { describeScope, TeamScopeField, useWidestScope } from '@/components/forms/team-scope-field';
import { useRefreshAlerts } from '@/components/queries/alerts';
import { Callout } from '@/components/ui/callout';
import { Checkbox } from '@/components/ui/checkbox';
import { Field, fieldError } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Select } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import { changedFrom, expecting } from '@/domain/common/expected';
import { plural } from '@/domain/common/format';
import {
  CHANNEL_KIND_LABEL,
  CHANNEL_KINDS,
  defaultAlerts,
  type ChannelKind,
} from '@/domain/setup/alert-channel';
import type { AlertChannel } from '@/domain/setup/replies';
import {
  ALERT_KIND_LABEL,
  ALERT_KINDS,
  INCIDENT_KINDS,
  type AlertKind,
} from '@/domain/triage/alert';
import { CHANNEL_WORDING, toChannelValues, toTarget } from './channel-values';
import { TARGET_FORMS, Text, type ChannelFormState } from './target-fields';

const SECRET_NAMES: Partial<Record<ChannelKind, string>> = { email: 'password', pagerduty: 'key' };

interface KindChoiceProps {
  isPager: boolean;
  chosen: readonly AlertKind[];
  onChange: (kinds: AlertKind[]) => void;
  error: string | undefined;
}

function KindChoice({ isPager, chosen, onChange, error }: KindChoiceProps): ReactNode {
  return (
    <fieldset data-invalid={error}>
      <legend className="mb-1.5 font-medium">
        {isPager ? 'Open an incident for' : 'Alerts to send'}
      </legend>
      <div className="grid gap-x-4 gap-y-1.5 sm:grid-cols-2">
        {(isPager ? INCIDENT_KINDS : ALERT_KINDS).map((kind) => (
          <Checkbox
            key={kind}
            label={ALERT_KIND_LABEL[kind]}
            checked={chosen.includes(kind)}
            onCheckedChange={(checked) =>
              onChange(checked ? [...chosen, kind] : chosen.filter((other) => other !== kind))
            }
          />
        ))}
      </div>
      {isPager && (
        <p className="mt-1.5 text-xs text-ink-faint">
          Nixie resolves each incident when its cause has ended.
        </p>
      )}
      <FieldMessage message={error} />
    </fieldset>
  );
}

export function ChannelForm({
  channel,
  onSaved,
}: {
  channel?: AlertChannel;
  onSaved: () => void;
}): ReactNode {
  const refresh = useRefreshAlerts();
  const edits = useEdits(toChannelValues(channel, useWidestScope()), CHANNEL_WORDING);
  const { values, set } = edits;
  const { kind, team, alerts, keepSecrets } = values;
  const save = useMutation({
    mutationFn: () => {
      const settings = { team, alerts, ...toTarget(values, channel) };
      if (!channel) {
        const slug = values.slug.trim();
        return api.post<AlertChannel>('/alert-channels', { ...settings, slug, kind });
      }
      const seen = { ...channel, ...channel.email };
      const change = expecting(seen, changedFrom(seen, settings));
      // The URL is a secret, and `address` is what can be read of it.
      if (change.url ?? change.region) change.expected.address = channel.address;
      return api.patch<AlertChannel>(`/alert-channels/${channel.slug}`, { ...change, keepSecrets });
    },
    // The request holds secrets, which should not stay in the cache.
    gcTime: 0,
    onSuccess: async ({ slug }) => {
      await refresh();
      toast.success(`Saved ${slug}`);
      onSaved();
    },
  });
  const { error } = save;
  const TargetFields = TARGET_FORMS[kind];
  const secretName = SECRET_NAMES[kind] ?? 'secret';
  const consentError = fieldError(error, 'keepSecrets');
  const form: ChannelFormState = { values, set, channel, error };

  /** An address that was typed for one service is not carried over to another. */
  function chooseKind(next: ChannelKind): void {
    const isPagerSwap = [kind, next].includes('pagerduty');
    const url = { typed: '', address: '' };
    set({ kind: next, url, ...(isPagerSwap && { alerts: defaultAlerts(next) }) });
    save.reset();
  }

  return (
    <DialogForm
      submitLabel={channel ? 'Save' : 'Add channel'}
      write={save}
      edits={edits}
      onSubmit={() => save.mutate()}
    >
      {!channel && (
        <div className="grid gap-4 sm:grid-cols-2">
          <Text required form={form} name="slug" label="Slug" placeholder="payments-on-call" />
          <Field label="Kind">
            <Select
              value={kind}
              onChange={(event) => chooseKind(event.target.value as ChannelKind)}
            >
              {CHANNEL_KINDS.map((value) => (
                <option key={value} value={value}>
                  {CHANNEL_KIND_LABEL[value]}
                </option>
              ))}
            </Select>
          </Field>
        </div>
      )}
      <TargetFields form={form} />
      {(keepSecrets || consentError) && (
        <Callout tone="warning" title={`The address changed. Enter the ${secretName} again, or:`}>
          <div data-invalid={consentError}>
            <Checkbox
              label={`Use the stored ${secretName} at the new address`}
              checked={keepSecrets}
              onCheckedChange={(checked) => set({ keepSecrets: checked === true })}
            />
            <FieldMessage message={consentError} />
          </div>
        </Callout>
      )}
      <Fold
        title="Which alerts"
        summary={summarise([describeScope(team), `${plural(alerts.length, 'kind')} of alert`])}
      >
        <TeamScopeField
          value={team}
          onChange={(chosen) => set({ team: chosen })}
          error={error}
          help="An alert goes to the channels of the team that owns the items."
        />
        <KindChoice
          isPager={kind === 'pagerduty'}
          chosen={alerts}
          onChange={(chosen) => set({ alerts: chosen })}
          error={fieldError(error, 'alerts')}
        />
      </Fold>
    </DialogForm>
  );
}
