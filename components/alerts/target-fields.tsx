import type { ComponentProps, ReactNode } from 'react';
import { SecretField } from '@/components/forms/secret-field';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { SMTP_PORTS, type ChannelKind, type SmtpSecurity } from '@/domain/setup/alert-channel';
import type { AlertChannel } from '@/domain/setup/replies';
import { REGION_LABEL, regionOf, type ChannelValues, type TextKey } from './channel-values';

const KEPT = 'Leave empty to keep the stored one.';
const HIDDEN = 'It is stored encrypted and never shown again.';
const SECRET = { type: 'password', autoComplete: 'new-password' };

export interface ChannelFormState {
  values: ChannelValues;
  set: (edits: Partial<ChannelValues>) => void;
  /** The stored channel, when one is being edited. */
  channel?: AlertChannel;
  error: unknown;
}

type Props = { form: ChannelFormState };

interface TextProps extends Props, Omit<ComponentProps<'input'>, 'form'> {
  name: TextKey;
  label: string;
  help?: string;
  optional?: boolean;
}

export function Text({ form, name, label, help, optional, ...input }: TextProps): ReactNode {
  return (
    <Field {...{ label, name, help, optional }} error={form.error}>
      <Input
        autoComplete="off"
        spellCheck={false}
        value={form.values[name]}
        onChange={({ target }) => form.set({ [name]: target.value })}
        {...input}
      />
    </Field>
  );
}

function UrlField({ form, help }: Props & { help: string }): ReactNode {
  const { values, set, channel, error } = form;
  const stored = channel && regionOf(channel) === '' ? channel.address : undefined;
  return (
    <Field label="Webhook URL" name="url" error={error} help={stored ? KEPT : help}>
      <Input
        autoComplete="off"
        spellCheck={false}
        required={!stored}
        placeholder={stored ?? 'https://'}
        value={values.url.typed}
        onChange={({ target }) => set({ url: { ...values.url, typed: target.value } })}
      />
    </Field>
  );
}

function SlackFields({ form }: Props): ReactNode {
  const help = `An incoming webhook of Slack, or of a chat service that takes Slack’s format. ${HIDDEN}`;
  return <UrlField form={form} help={help} />;
}

function TeamsFields({ form }: Props): ReactNode {
  const help = `From a Teams workflow that starts “When a Teams webhook request is received”, and that anyone may trigger. ${HIDDEN}`;
  return <UrlField form={form} help={help} />;
}

function PagerDutyFields({ form }: Props): ReactNode {
  const { values, set, channel, error } = form;
  const kept = channel?.openIncidentCount
    ? `${KEPT} A new key cannot resolve the incidents that are open now.`
    : KEPT;
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <Text
          {...SECRET}
          form={form}
          name="routingKey"
          label="Routing key"
          required={!channel}
          help={channel ? kept : `The integration key of an Events API v2 integration. ${HIDDEN}`}
        />
        <Field label="Service region" name="region" error={error}>
          <Select
            value={values.region}
            onChange={({ target }) => set({ region: target.value as ChannelValues['region'] })}
          >
            {Object.entries(REGION_LABEL).map(([region, label]) => (
              <option key={region} value={region}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      {values.region === '' && (
        <UrlField form={form} help="A relay, or another service that takes the Events API v2." />
      )}
    </>
  );
}

function WebhookFields({ form }: Props): ReactNode {
  const { values, set, channel, error } = form;
  const help = channel
    ? KEPT
    : `Your receiver checks the Standard Webhooks signature with it. ${HIDDEN}`;
  return (
    <>
      <UrlField form={form} help="Each alert is posted here as JSON." />
      <SecretField
        scheme="bearer"
        name="secret"
        value={values.secret}
        onChange={(secret) => set({ secret })}
        {...{ help, error }}
      />
    </>
  );
}

function EmailFields({ form }: Props): ReactNode {
  const { values, set, channel, error } = form;
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Text
        required
        form={form}
        name="to"
        label="To"
        help="Put commas between addresses."
        placeholder="on-call@example.com"
      />
      <Text required form={form} name="from" label="From" placeholder="nixie@example.com" />
      <Text required form={form} name="host" label="SMTP server" placeholder="smtp.example.com" />
      <div className="grid grid-cols-[1fr_5.5rem] gap-2">
        <Field label="Encryption" name="security" error={error}>
          <Select
            value={values.security}
            onChange={({ target }) => set({ security: target.value as SmtpSecurity })}
          >
            <option value="starttls">STARTTLS</option>
            <option value="tls">TLS</option>
            <option value="none">None</option>
          </Select>
        </Field>
        <Text
          form={form}
          name="port"
          label="Port"
          inputMode="numeric"
          placeholder={String(SMTP_PORTS[values.security])}
        />
      </div>
      <Text optional form={form} name="username" label="Username" />
      <Text
        {...SECRET}
        optional
        form={form}
        name="password"
        label="Password"
        help={channel?.email?.username ? KEPT : HIDDEN}
      />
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
