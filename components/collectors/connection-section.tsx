'use client';

import { Eye, PackageMinus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Choices, FormError, FormSection } from '@/components/destinations/form-parts';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Checkbox } from '@/components/ui/checkbox';
import { Field } from '@/components/ui/field';
import { Input, Textarea } from '@/components/ui/input';
import type { FieldText } from '@/domain/brokers/kind';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { movesCredentials, type CollectorFormState } from './form-values';

type Props = { form: CollectorFormState };

const KINDS = COLLECTOR_KINDS.map((value) => ({
  value,
  label: BROKER_KINDS[value].label,
  help: BROKER_KINDS[value].summary,
}));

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
  const { removes, collecting, label } = BROKER_KINDS[kind];
  return (
    <FormSection title="Source" description="Where the dead letters are now.">
      {!form.stored && (
        <Choices
          legend="They are in"
          options={KINDS}
          value={kind}
          onChange={(chosen) => form.set({ kind: chosen, options: {}, credentials: {} })}
        />
      )}
      <Callout
        tone={removes ? 'warning' : 'neutral'}
        icon={removes ? PackageMinus : Eye}
        title={removes ? `Messages move from ${label} to Nixie` : 'Nixie takes a copy'}
      >
        {collecting}
      </Callout>
    </FormSection>
  );
}

/** The fields are those that the kind declares. `children` is the test, at the end. */
export function ConnectionSection({ form, children }: Props & { children: ReactNode }): ReactNode {
  const { values, stored, set } = form;
  const kind = BROKER_KINDS[values.kind];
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
            <FormError message={form.errorAt('keepSecrets') && 'Tick this, or replace them'} />
          </div>
        </Callout>
      )}
      <div className="grid gap-5 sm:grid-cols-2">
        {Object.entries(kind.credentials).map(([name, text]) => (
          <Credential key={name} {...{ form, name, text }} />
        ))}
      </div>
      {kind.queue && (
        <Setting
          form={form}
          name="queue"
          text={kind.queue}
          value={values.queue}
          onChange={(queue) => set({ queue })}
        />
      )}
      {Object.entries(kind.options).map(([name, text]) => (
        <Setting
          key={name}
          optional
          form={form}
          name={`options.${name}`}
          text={text}
          value={values.options[name] ?? ''}
          onChange={(value) => set({ options: { ...values.options, [name]: value } })}
        />
      ))}
      {children}
    </FormSection>
  );
}
