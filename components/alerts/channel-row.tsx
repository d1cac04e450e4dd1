import { useMutation } from '@tanstack/react-query';
import {
  Bell,
  BellOff,
  Ellipsis,
  Mail,
  MessageSquare,
  Pencil,
  Siren,
  Trash2,
  Webhook,
  type LucideIcon,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { describeScope } from '@/components/forms/team-scope-field';
import { useRefreshAlerts } from '@/components/queries/alerts';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { Time } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import type { Tone } from '@/components/ui/tone';
import { plural } from '@/domain/common/format';
import { CHANNEL_KIND_LABEL, hasSecretUrl, type ChannelKind } from '@/domain/setup/alert-channel';
import type { AlertChannel, ChannelHealth, ChannelTestResult } from '@/domain/setup/replies';
import { ALERT_KIND_LABEL, ALERT_KINDS } from '@/domain/triage/alert';

const ICONS: Record<ChannelKind, LucideIcon> = {
  slack: MessageSquare,
  teams: MessageSquare,
  pagerduty: Siren,
  webhook: Webhook,
  email: Mail,
};

const HEALTH: Record<ChannelHealth, { tone: Tone; label: string }> = {
  untried: { tone: 'neutral', label: 'Not tried yet' },
  working: { tone: 'success', label: 'Working' },
  failing: { tone: 'danger', label: 'Failing' },
  disabled: { tone: 'warning', label: 'Disabled' },
};

function describeRouting({ team, alerts }: AlertChannel): string {
  const others = ALERT_KINDS.filter((kind) => !alerts.includes(kind));
  const quoted = others.map((kind) => `“${ALERT_KIND_LABEL[kind]}”`).join(', ');
  const kinds =
    others.length <= 3
      ? `every kind of alert${quoted && ` but ${quoted}`}`
      : alerts.map((kind) => ALERT_KIND_LABEL[kind].toLowerCase()).join(', ');
  return `${describeScope(team)}: ${kinds}`;
}

function describeAddress({ kind, address, email }: AlertChannel): string {
  if (email) return `Email to ${email.to.join(', ')} through ${address}`;
  return `${CHANNEL_KIND_LABEL[kind]} at ${address}${hasSecretUrl(kind) ? '/…' : ''}`;
}

function RemoveDialog({
  channel,
  onClose,
}: {
  channel: AlertChannel;
  onClose: () => void;
}): ReactNode {
  const { slug, kind, openIncidentCount } = channel;
  const remove = useMutation({
    mutationFn: () => api.delete(`/alert-channels/${slug}`),
    onSuccess: useRefreshAlerts(),
  });
  return (
    <ConfirmDialog
      verb="Remove"
      write={remove}
      onClose={onClose}
      title={`Remove ${slug}?`}
      description="Its secrets and its alerts go with it, sent or not. To stop alerts for a while, disable it instead."
    >
      {kind === 'pagerduty' && openIncidentCount > 0 && (
        <Callout tone="warning">
          You will have to resolve {plural(openIncidentCount, 'open incident')} in PagerDuty
          yourself.
        </Callout>
      )}
    </ConfirmDialog>
  );
}

export function ChannelRow({
  channel,
  onEdit,
}: {
  channel: AlertChannel;
  onEdit: () => void;
}): ReactNode {
  const { slug, kind, health, disabled, lastSuccessAt, failingSince, waitingCount } = channel;
  const refresh = useRefreshAlerts();
  const [removing, setRemoving] = useState(false);
  const test = useMutation({
    mutationFn: () => api.post<ChannelTestResult>(`/alert-channels/${slug}/test`),
    onSuccess: async ({ ok }) => {
      await refresh();
      if (ok) toast.success(`${slug} took the test`);
      else toast.error(`The test of ${slug} failed`);
    },
  });
  const toggle = useMutation({
    mutationFn: () => api.patch(`/alert-channels/${slug}`, { disabled: !disabled }),
    onSuccess: refresh,
  });
  const Icon = ICONS[kind];

  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
        <Icon aria-hidden className="mt-0.5 size-4 shrink-0 text-ink-faint" />
        <div className="min-w-0 flex-1 basis-60 wrap-anywhere">
          <p className="flex flex-wrap items-center gap-x-2">
            <span className="font-medium">{slug}</span>
            <Badge tone={HEALTH[health].tone}>{HEALTH[health].label}</Badge>
            {kind === 'pagerduty' && channel.openIncidentCount > 0 && (
              <Badge tone="warning">{plural(channel.openIncidentCount, 'open incident')}</Badge>
            )}
            {lastSuccessAt && (
              <span className="text-xs text-ink-faint">
                Last reached <Time at={lastSuccessAt} />
              </span>
            )}
          </p>
          <p className="text-ink-muted">{describeRouting(channel)}</p>
          <p className="text-xs text-ink-faint">{describeAddress(channel)}</p>
        </div>
        <div className="flex gap-1.5">
          <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
            Send a test
          </Button>
          <Menu trigger={<Button size="sm" icon={Ellipsis} aria-label={`More for ${slug}`} />}>
            <MenuItem icon={Pencil} onSelect={onEdit}>
              Edit
            </MenuItem>
            <MenuItem icon={disabled ? Bell : BellOff} onSelect={() => toggle.mutate()}>
              {disabled ? 'Enable' : 'Disable'}
            </MenuItem>
            <MenuSeparator />
            <MenuItem danger icon={Trash2} onSelect={() => setRemoving(true)}>
              Remove
            </MenuItem>
          </Menu>
        </div>
      </div>
      {failingSince && (
        <Callout tone="warning" title={channel.error} className="sm:ml-7">
          It began failing <Time at={failingSince} />.
          {waitingCount > 0 && ` ${plural(waitingCount, 'alert')} will be tried again.`}
        </Callout>
      )}
      <ErrorCallout error={test.error ?? toggle.error} className="sm:ml-7" />
      {removing && <RemoveDialog channel={channel} onClose={() => setRemoving(false)} />}
    </li>
  );
}
