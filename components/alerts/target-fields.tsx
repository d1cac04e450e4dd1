import { useState, type ReactNode } from 'react';
import type { ReadField } from '@/components/forms/form';
import { SecretField } from '@/components/forms/secret-field';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import {
  PAGERDUTY_REGIONS,
  PAGERDUTY_URLS,
  SMTP_PORTS,
  type ChannelKind,
  type PagerDutyRegion,
  type SmtpSecurity,
  type UpdateAlertChannelInput,
} from '@/domain/setup/alert-channel';
import type { AlertChannel } from '@/domain/setup/replies';

const KEPT = 'Leave empty to keep the stored one.';
const HIDDEN = 'It is stored encrypted and never shown again.';

interface Props {
  /** The stored channel, when one is being edited. */
  channel?: AlertChannel;
  error: unknown;
}

/** Empty for any other address. */
function regionOf(channel: AlertChannel | undefined): string {
  if (!channel) return 'us';
  return PAGERDUTY_REGIONS.find((region) => PAGERDUTY_URLS[region] === channel.address) ?? '';
}

/** A secret that was left empty is left out, and so stays as it is. */
export function readTarget(
  kind: ChannelKind,
  field: ReadField,
  channel?: AlertChannel,
): UpdateAlertChannelInput {
  if (kind === 'pagerduty') {
    const region = field('region') as PagerDutyRegion | '';
    return {
      routingKey: field('routingKey') || undefined,
      region: region && region !== regionOf(channel) ? region : undefined,
      url: field('url') || undefined,
    };
  }
  if (kind !== 'email')
    return { url: field('url') || undefined, secret: field('secret') || undefined };
  const security = field('security') as SmtpSecurity;
  return {
    host: field('host'),
    port: field('port') ? Number(field('port')) : SMTP_PORTS[security],
    security,
    username: field('username').trim() || null,
    password: field('password') || undefined,
    from: field('from'),
    to: field('to')
      .split(/[\s,;]+/)
      .filter(Boolean),
  };
}

function UrlField({ channel, error, help }: Props & { help: string }): ReactNode {
  return (
    <Field label="Webhook URL" name="url" error={error} help={channel ? KEPT : help}>
      <Input
        autoComplete="off"
        spellCheck={false}
        required={!channel}
        placeholder={channel ? channel.address : 'https://'}
      />
    </Field>
  );
}

function SlackFields(props: Props): ReactNode {
  const help = `An incoming webhook of Slack, or of a chat service that takes Slack’s format. ${HIDDEN}`;
  return <UrlField {...props} help={help} />;
}

function TeamsFields(props: Props): ReactNode {
  const help = `From a Teams workflow that starts “When a Teams webhook request is received”, and that anyone may trigger. ${HIDDEN}`;
  return <UrlField {...props} help={help} />;
}

function PagerDutyFields({ channel, error }: Props): ReactNode {
  const [region, setRegion] = useState(regionOf(channel));
  const keepsUrl = channel && regionOf(channel) === '';
  const kept = channel?.openIncidentCount
    ? `${KEPT} A new key cannot resolve the incidents that are open now.`
    : KEPT;
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field
          label="Routing key"
          name="routingKey"
          error={error}
          help={channel ? kept : `The integration key of an Events API v2 integration. ${HIDDEN}`}
        >
          <Input type="password" autoComplete="new-password" required={!channel} />
        </Field>
        <Field label="Service region" name="region" error={error}>
          <Select value={region} onChange={(event) => setRegion(event.target.value)}>
            <option value="us">United States</option>
            <option value="eu">Europe</option>
            <option value="">Another address</option>
          </Select>
        </Field>
      </div>
      {region === '' && (
        <UrlField
          channel={keepsUrl ? channel : undefined}
          error={error}
          help="A relay, or another service that takes the Events API v2."
        />
      )}
    </>
  );
}

function WebhookFields({ channel, error }: Props): ReactNode {
  const [secret, setSecret] = useState('');
  const help = channel
    ? KEPT
    : `Your receiver checks the Standard Webhooks signature with it. ${HIDDEN}`;
  return (
    <>
      <UrlField {...{ channel, error }} help="Each alert is posted here as JSON." />
      <SecretField
        scheme="bearer"
        name="secret"
        value={secret}
        onChange={setSecret}
        {...{ help, error }}
      />
    </>
  );
}

function EmailFields({ channel, error }: Props): ReactNode {
  const email = channel?.email;
  const [security, setSecurity] = useState(email?.security ?? 'starttls');
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Field label="To" name="to" error={error} help="Put commas between addresses.">
        <Input required defaultValue={email?.to.join(', ')} placeholder="on-call@example.com" />
      </Field>
      <Field label="From" name="from" error={error}>
        <Input required defaultValue={email?.from} placeholder="nixie@example.com" />
      </Field>
      <Field label="SMTP server" name="host" error={error}>
        <Input
          required
          spellCheck={false}
          defaultValue={email?.host}
          placeholder="smtp.example.com"
        />
      </Field>
      <div className="grid grid-cols-[1fr_5.5rem] gap-2">
        <Field label="Encryption" name="security" error={error}>
          <Select
            value={security}
            onChange={(event) => setSecurity(event.target.value as SmtpSecurity)}
          >
            <option value="starttls">STARTTLS</option>
            <option value="tls">TLS</option>
            <option value="none">None</option>
          </Select>
        </Field>
        <Field label="Port" name="port" error={error}>
          <Input
            inputMode="numeric"
            defaultValue={email?.port}
            placeholder={String(SMTP_PORTS[security])}
          />
        </Field>
      </div>
      <Field label="Username" name="username" error={error} optional>
        <Input autoComplete="off" defaultValue={email?.username ?? ''} />
      </Field>
      <Field
        label="Password"
        name="password"
        error={error}
        help={email?.username ? KEPT : HIDDEN}
        optional
      >
        <Input type="password" autoComplete="new-password" />
      </Field>
    </div>
  );
}

export const TARGET_FORMS: Record<ChannelKind, (props: Props) => ReactNode> = {
  slack: SlackFields,
  teams: TeamsFields,
  pagerduty: PagerDutyFields,
  webhook: WebhookFields,
  email: EmailFields,
};
