'use client';

import type { ReactNode } from 'react';
import { FormSection } from '@/components/destinations/form-parts';
import { Fold } from '@/components/forms/fold';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Checkbox } from '@/components/ui/checkbox';
import { Field } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Input, Textarea } from '@/components/ui/input';
import type { BrokerOption, FieldText } from '@/domain/brokers/kind';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { movesCredentials, NO_QUEUES, type CollectorFormState } from './form-values';
import { KindChoice } from './kind-choice';
import { RemovalChoice } from './removal-choice';

type Props = { form: CollectorFormState };

/** A kind lists first the credentials that nearly everyone gives. */
const USUAL_CREDENTIALS = 2;
/** These are asked for beside the queue. */
const QUEUE_OPTIONS = ['originQueue', 'remove'];

interface SettingProps extends Props {
  name: string;
  text: FieldText & { multiline?: boolean };
  value: string;
  onChange: (value: string) => void;
  optional?: boolean;
  disabled?: boolean;
}

export function Setting(props: SettingProps): ReactNode {
  const { form, name, text, value, onChange, optional, disabled } = props;
  const Control = text.multiline ? Textarea : Input;
  const help = (text.hint ?? text.example) && (
    <>
      {text.hint}{' '}
      {text.example && (
        <>
          For example, <code className="wrap-anywhere">{text.example}</code>
        </>
      )}
    </>
  );
  return (
    <Field label={text.label} error={form.errorAt(name)} {...{ name, help, optional }}>
      <Control
        className={name === 'name' ? undefined : 'font-mono'}
        autoComplete="off"
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
        {...{ value, disabled }}
      />
    </Field>
  );
}

export function OptionSetting({
  form,
  name,
  text,
}: Props & { name: string; text: FieldText & Pick<BrokerOption, 'whenTicked'> }): ReactNode {
  const { options } = form.values;
  const onChange = (value: string): void => form.set({ options: { ...options, [name]: value } });
  const { label, hint, whenTicked } = text;
  if (whenTicked !== undefined) {
    const error = form.errorAt(`options.${name}`);
    return (
      <div data-invalid={error}>
        <Checkbox
          label={label}
          help={hint}
          checked={options[name] === whenTicked}
          onCheckedChange={(checked) => onChange(checked ? whenTicked : '')}
        />
        <FieldMessage message={error} />
      </div>
    );
  }
  return (
    <Setting
      optional
      form={form}
      name={`options.${name}`}
      text={text}
      value={options[name] ?? ''}
      onChange={onChange}
    />
  );
}

function Credential({ form, name, text }: Props & { name: string; text: FieldText }): ReactNode {
  const { credentials } = form.values;
  const value = credentials[name];
  const isStored = form.stored?.credentialNames.includes(name) ?? false;
  const type = (typed: string | null): void =>
    form.set({ credentials: { ...credentials, [name]: typed } });
  const storedText = value === null ? 'Will be removed' : 'Stored. Type to replace it';
  const field = `credentials.${name}`;
  return (
    <Field optional label={text.label} name={field} help={text.hint} error={form.errorAt(field)}>
      <div className="flex gap-1.5">
        <Input
          type={name === 'username' || name === 'accessKeyId' ? 'text' : 'password'}
          autoComplete="new-password"
          spellCheck={false}
          placeholder={isStored ? storedText : undefined}
          value={value ?? ''}
          onChange={({ target }) => type(target.value)}
        />
        {isStored && (
          <Button variant="ghost" onClick={() => type(value === null ? '' : null)}>
            {value === null ? 'Keep' : 'Remove'}
            <span className="sr-only"> the stored {text.label.toLowerCase()}</span>
          </Button>
        )}
      </div>
    </Field>
  );
}

export function SourceSection({ form }: Props): ReactNode {
  const { kind } = form.values;
  return (
    <FormSection title="Source" description="Where the dead letters are now.">
      {!form.stored && (
        <KindChoice
          value={kind}
          onChange={(chosen) =>
            form.set({ kind: chosen, options: {}, credentials: {}, ...NO_QUEUES })
          }
        />
      )}
      <RemovalChoice form={form} />
    </FormSection>
  );
}

/** The fields are those that the kind declares. */
export function ConnectionSection({ form }: Props): ReactNode {
  const { values, stored, set } = form;
  const kind = BROKER_KINDS[values.kind];
  const credentials = Object.entries(kind.credentials);
  const options = Object.entries(kind.options).filter(([name]) => !QUEUE_OPTIONS.includes(name));
  const rareCredentials = credentials.slice(USUAL_CREDENTIALS);
  const rareOptions = options.filter(([, { isUsual }]) => !isUsual);
  const labels = [...rareCredentials, ...rareOptions].map(([, { label }]) => label);
  const given = [
    ...rareCredentials.filter(([name]) =>
      values.credentials[name] === null
        ? false
        : values.credentials[name] || stored?.credentialNames.includes(name),
    ),
    ...rareOptions.filter(([name]) => values.options[name]),
  ].map(([, { label }]) => label);
  const showCredential = ([name, text]: [string, FieldText]): ReactNode => (
    <Credential key={name} {...{ form, name, text }} />
  );
  const showOption = ([name, text]: [string, FieldText]): ReactNode => (
    <OptionSetting key={name} {...{ form, name, text }} />
  );
  return (
    <FormSection
      title="Connection"
      description="Credentials are stored encrypted and never shown again, also when they are pasted inside the URL."
    >
      <Setting
        form={form}
        name="url"
        text={kind.url}
        value={values.url}
        // Consent to move the credentials is given for one address only.
        onChange={(url) => set({ url, keepSecrets: false })}
      />
      {movesCredentials(values, stored) && (
        <Callout tone="warning" title="The stored credentials were given for another server">
          <div className="mt-1 text-ink" data-invalid={form.errorAt('keepSecrets')}>
            <Checkbox
              label="Use them at the new address too"
              checked={values.keepSecrets}
              onCheckedChange={(checked) => set({ keepSecrets: checked === true })}
            />
            <FieldMessage message={form.errorAt('keepSecrets')} />
          </div>
        </Callout>
      )}
      <div className="grid gap-5 sm:grid-cols-2 *:only:col-span-full">
        {credentials.slice(0, USUAL_CREDENTIALS).map(showCredential)}
      </div>
      {options.filter(([, { isUsual }]) => isUsual).map(showOption)}
      {labels.length > 0 && (
        <Fold
          key={values.kind}
          title="More settings"
          summary={given.length > 0 ? `Set: ${given.join(', ')}` : `Not set: ${labels.join(', ')}`}
        >
          {rareCredentials.map(showCredential)}
          {rareOptions.map(showOption)}
        </Fold>
      )}
    </FormSection>
  );
}
