import type { Wording } from '@/components/api/use-edits';
import { describeScope } from '@/components/forms/team-scope-field';
import {
  defaultAlerts,
  PAGERDUTY_REGIONS,
  PAGERDUTY_URLS,
  SMTP_PORTS,
  type ChannelKind,
  type PagerDutyRegion,
  type SmtpSecurity,
  type UpdateAlertChannelInput,
} from '@/domain/setup/alert-channel';
import type { AlertChannel } from '@/domain/setup/replies';
import { ALERT_KIND_LABEL, type AlertKind } from '@/domain/triage/alert';

export type TextKey =
  'slug' | 'secret' | 'routingKey' | 'host' | 'port' | 'username' | 'password' | 'from' | 'to';

/** The form as it is typed. Secrets start empty. */
export interface ChannelValues extends Record<TextKey, string> {
  kind: ChannelKind;
  team: string | null;
  alerts: AlertKind[];
  /** The URL is a secret, so a colleague's change shows only in the `address` that it replaces. */
  url: { typed: string; address: string };
  /** Empty for any other address. */
  region: PagerDutyRegion | '';
  security: SmtpSecurity;
  keepSecrets: boolean;
}

export const REGION_LABEL = { us: 'United States', eu: 'Europe', '': 'Another address' };

export const CHANNEL_WORDING: Wording<ChannelValues> = {
  team: describeScope,
  alerts: (kinds) => kinds.map((kind) => ALERT_KIND_LABEL[kind]).join(', '),
  url: ({ address }) => address,
  region: (region) => REGION_LABEL[region],
};

export function regionOf(channel: AlertChannel | undefined): PagerDutyRegion | '' {
  if (!channel) return 'us';
  return PAGERDUTY_REGIONS.find((region) => PAGERDUTY_URLS[region] === channel.address) ?? '';
}

export function toChannelValues(
  channel: AlertChannel | undefined,
  usualTeam: string | null,
): ChannelValues {
  const email = channel?.email;
  return {
    slug: channel?.slug ?? '',
    kind: channel?.kind ?? 'slack',
    team: channel ? channel.team : usualTeam,
    alerts: channel?.alerts ?? defaultAlerts('slack'),
    url: { typed: '', address: channel?.address ?? '' },
    secret: '',
    routingKey: '',
    region: regionOf(channel),
    host: email?.host ?? '',
    port: String(email?.port ?? ''),
    security: email?.security ?? 'starttls',
    username: email?.username ?? '',
    password: '',
    from: email?.from ?? '',
    to: email?.to.join(', ') ?? '',
    keepSecrets: false,
  };
}

/** A secret that was left empty is left out, and so stays as it is. */
export function toTarget(values: ChannelValues, channel?: AlertChannel): UpdateAlertChannelInput {
  const { kind, region, security, port } = values;
  const url = values.url.typed || undefined;
  if (kind === 'pagerduty') {
    return {
      routingKey: values.routingKey || undefined,
      region: region && region !== regionOf(channel) ? region : undefined,
      // Only an address that is already no region's can be kept by leaving it out.
      url: region ? undefined : (url ?? (regionOf(channel) === '' ? undefined : '')),
    };
  }
  if (kind === 'webhook') return { url, secret: values.secret || undefined };
  if (kind !== 'email') return { url };
  return {
    host: values.host,
    port: port ? Number(port) : SMTP_PORTS[security],
    security,
    username: values.username.trim() || null,
    password: values.password || undefined,
    from: values.from,
    to: values.to.split(/[\s,;]+/).filter(Boolean),
  };
}
