import { z } from 'zod';
import { pageShape, requiredText, slugSchema, text, whole } from '../common/input';
import { invalidField } from '../common/problem';
import { ALERT_KINDS, isEndingKind, isIncidentKind, type AlertKind } from '../triage/alert';
import { STANDARD_SECRET } from './destination-input';

export const CHANNEL_KINDS = ['slack', 'teams', 'pagerduty', 'webhook', 'email'] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

export const CHANNEL_KIND_LABEL: Record<ChannelKind, string> = {
  slack: 'Slack-compatible webhook',
  teams: 'Microsoft Teams workflow',
  pagerduty: 'PagerDuty',
  webhook: 'Signed webhook',
  email: 'Email',
};

/** Their URL is, or often is, itself the credential, so only its origin is shown. */
export function hasSecretUrl(kind: ChannelKind): boolean {
  return kind === 'slack' || kind === 'teams' || kind === 'webhook';
}

export function defaultAlerts(kind: ChannelKind): AlertKind[] {
  return kind === 'pagerduty'
    ? ['group.opened', 'group.overdue', 'collector.silent', 'destination.failing']
    : ALERT_KINDS.filter((alert) => alert !== 'incident.closed');
}

export function requireTaken(kind: ChannelKind, alerts: AlertKind[]): void {
  const notice = alerts.find((alert) => !isIncidentKind(alert) && !isEndingKind(alert));
  if (kind === 'pagerduty' && notice)
    throw invalidField(
      'alerts',
      `Leave out ${notice}: in PagerDuty it would open an incident that nothing resolves`,
    );
}

export const PAGERDUTY_REGIONS = ['us', 'eu'] as const;
export type PagerDutyRegion = (typeof PAGERDUTY_REGIONS)[number];
export const PAGERDUTY_URLS: Record<PagerDutyRegion, string> = {
  us: 'https://events.pagerduty.com/v2/enqueue',
  eu: 'https://events.eu.pagerduty.com/v2/enqueue',
};

export const SMTP_SECURITIES = ['starttls', 'tls', 'none'] as const;
export type SmtpSecurity = (typeof SMTP_SECURITIES)[number];
export const SMTP_PORTS: Record<SmtpSecurity, number> = { starttls: 587, tls: 465, none: 25 };

const MAX_RECIPIENTS = 50;

/** The fields that only some kinds of channel take. */
export const TARGET_FIELDS = {
  slack: ['url'],
  teams: ['url'],
  pagerduty: ['routingKey', 'region', 'url'],
  webhook: ['url', 'secret'],
  email: ['host', 'port', 'security', 'username', 'password', 'from', 'to'],
} as const;

export const SECRET_FIELDS = ['url', 'secret', 'password', 'routingKey'] as const;

/** In the spelling that a URL gives it, so that the host that is judged is the one that is used. */
const hostSchema = requiredText(253)
  .transform((host) => `http://${z.ipv6().safeParse(host).success ? `[${host}]` : host}`)
  .refine(
    (url) => /^http:\/\/([\w.-]+|\[[\da-f:.]+\])$/i.test(url) && URL.canParse(url),
    'Give only a name or an address, as in smtp.example.com',
  )
  .transform((url) => new URL(url).hostname.replace(/^\[|\]$/g, ''));

const mailboxSchema = text(254)
  .trim()
  .regex(z.regexes.html5Email, 'Must be an email address, with no name before it');

export const updateAlertChannelSchema = z
  .strictObject({
    slug: slugSchema,
    kind: z.enum(CHANNEL_KINDS),
    team: slugSchema.nullable(),
    alerts: z
      .array(z.enum(ALERT_KINDS))
      .min(1, 'Choose at least one kind of alert')
      .transform((chosen) => ALERT_KINDS.filter((kind) => chosen.includes(kind))),
    disabled: z.boolean(),
    url: requiredText(2000),
    secret: requiredText(1000).regex(
      STANDARD_SECRET,
      'A Standard Webhooks secret is base64, usually after whsec_',
    ),
    routingKey: requiredText(1000).regex(
      /^[\w-]{32}$/,
      'Must be the 32 characters of an Events API v2 integration key',
    ),
    /** Stands for the `url` of that service region of PagerDuty. */
    region: z.enum(PAGERDUTY_REGIONS),
    host: hostSchema,
    port: whole(1, 65_535),
    security: z.enum(SMTP_SECURITIES),
    username: requiredText(254).nullable(),
    password: text(1000).min(1, 'Must not be empty').nullable(),
    from: mailboxSchema,
    to: z
      .array(mailboxSchema)
      .min(1, 'Give at least one address')
      .max(MAX_RECIPIENTS, `Give at most ${MAX_RECIPIENTS} addresses`),
    /** Lets the stored secret, key or password follow to another server. */
    keepSecrets: z.boolean(),
  })
  .partial();
export type UpdateAlertChannelInput = z.input<typeof updateAlertChannelSchema>;
export type ChannelChange = z.output<typeof updateAlertChannelSchema>;

export const createAlertChannelSchema = updateAlertChannelSchema
  .omit({ keepSecrets: true })
  .extend({ slug: slugSchema, kind: z.enum(CHANNEL_KINDS) });

export const testAlertChannelSchema = z.strictObject({});
export const listAlertChannelsSchema = z.strictObject(pageShape);
