import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { FormError, onSubmitFields, type ReadField } from '@/components/forms/form';
import { TeamScopeField } from '@/components/forms/team-scope-field';
import { useRefreshAlerts } from '@/components/queries/alerts';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Checkbox } from '@/components/ui/checkbox';
import { DialogFooter } from '@/components/ui/dialog';
import { Field, fieldError } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { changedFrom, expecting } from '@/domain/common/expected';
import {
  CHANNEL_KIND_LABEL,
  CHANNEL_KINDS,
  defaultAlerts,
  TARGET_FIELDS,
  type ChannelKind,
} from '@/domain/setup/alert-channel';
import type { AlertChannel } from '@/domain/setup/replies';
import {
  ALERT_KIND_LABEL,
  ALERT_KINDS,
  INCIDENT_KINDS,
  type AlertKind,
} from '@/domain/triage/alert';
import { readTarget, TARGET_FORMS } from './target-fields';

const SECRET_NAMES: Partial<Record<ChannelKind, string>> = { email: 'password', pagerduty: 'key' };

interface KindChoiceProps {
  isPager: boolean;
  chosen: readonly AlertKind[];
  onChange: (kinds: AlertKind[]) => void;
  error: string | undefined;
}

function KindChoice({ isPager, chosen, onChange, error }: KindChoiceProps): ReactNode {
  return (
    <fieldset>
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
      {error && (
        <p role="alert" className="mt-1.5 text-xs text-danger">
          {error}
        </p>
      )}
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
  const [kind, setKind] = useState(channel?.kind ?? 'slack');
  const [alerts, setAlerts] = useState(channel?.alerts ?? defaultAlerts(kind));
  const [keepSecrets, setKeepSecrets] = useState(false);
  const save = useMutation({
    mutationFn: (field: ReadField) => {
      const settings = { team: field('team') || null, alerts, ...readTarget(kind, field, channel) };
      if (!channel) {
        const slug = field('slug').trim();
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

  function chooseKind(next: ChannelKind): void {
    if ([kind, next].includes('pagerduty')) setAlerts(defaultAlerts(next));
    setKind(next);
  }

  return (
    <form className="flex flex-col gap-4" onSubmit={onSubmitFields(save.mutate)}>
      {!channel && (
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Slug" name="slug" error={error}>
            <Input required autoComplete="off" spellCheck={false} placeholder="payments-on-call" />
          </Field>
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
      <TargetFields channel={channel} error={error} />
      {(keepSecrets || fieldError(error, 'keepSecrets')) && (
        <Callout tone="warning" title={`The address changed. Enter the ${secretName} again, or:`}>
          <Checkbox
            label={`Use the stored ${secretName} at the new address`}
            checked={keepSecrets}
            onCheckedChange={(checked) => setKeepSecrets(checked === true)}
          />
        </Callout>
      )}
      <TeamScopeField
        stored={channel?.team}
        error={error}
        help="An alert goes to the channels of the team that owns the items."
      />
      <KindChoice
        isPager={kind === 'pagerduty'}
        chosen={alerts}
        onChange={setAlerts}
        error={fieldError(error, 'alerts')}
      />
      <FormError
        error={error}
        shown={['slug', 'team', 'alerts', 'keepSecrets', ...TARGET_FIELDS[kind]]}
      />
      <DialogFooter>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {channel ? 'Save' : 'Add channel'}
        </Button>
      </DialogFooter>
    </form>
  );
}
