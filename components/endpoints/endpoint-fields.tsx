import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Fold, summarise } from '@/components/forms/fold';
import { SecretField } from '@/components/forms/secret-field';
import { Field, fieldError } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { formatNumber } from '@/domain/common/format';
import { signsTime, type EndpointScheme } from '@/domain/setup/endpoint';
import { SENDERS } from '@/domain/setup/senders';
import { DestinationChoice } from './destination-choice';
import type { FormValues } from './form-values';

export interface Form {
  values: FormValues;
  set: (edits: Partial<FormValues>) => void;
  error: unknown;
}

interface TextProps {
  form: Form;
  field: Exclude<keyof FormValues, 'scheme' | 'destinations'>;
  /** Where the API calls it something else than `field`. */
  name?: string;
  label: string;
  help?: string;
  optional?: boolean;
}

function Text({ form, field, name = field, ...labels }: TextProps): ReactNode {
  return (
    <Field name={name} error={form.error} {...labels}>
      <Input
        autoComplete="off"
        spellCheck={false}
        value={form.values[field]}
        onChange={(event) => form.set({ [field]: event.target.value })}
      />
    </Field>
  );
}

export function NameField({ form }: { form: Form }): ReactNode {
  return <Text form={form} field="name" label="Name" optional />;
}

export function SenderFields({ form }: { form: Form }): ReactNode {
  const { values, set, error } = form;
  const address = `${useMe().instance.url}/in/${values.slug.trim() || '…'}`;
  return (
    <>
      <Field label="Sender" name="scheme" error={error}>
        <Select
          value={values.scheme}
          onChange={(event) => set({ scheme: event.target.value as EndpointScheme })}
        >
          {Object.entries(SENDERS).map(([scheme, { name }]) => (
            <option key={scheme} value={scheme}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      <div className="grid gap-5 sm:grid-cols-2">
        <Text form={form} field="slug" label="Slug" help={`The address will be ${address}`} />
        <NameField form={form} />
      </div>
      <SecretField
        name="secrets"
        scheme={values.scheme}
        value={values.secret}
        onChange={(secret) => set({ secret })}
        error={error}
      />
    </>
  );
}

function describeMore({ scheme, idFrom, typeFrom, ...limits }: FormValues): string {
  return summarise([
    scheme === 'bearer' && idFrom && `id from ${idFrom}`,
    scheme === 'bearer' && typeFrom && `type from ${typeFrom}`,
    `at most ${formatNumber(Number(limits.maxWaiting))} waiting`,
    signsTime(scheme) && `${limits.toleranceSeconds} s of tolerance`,
  ]);
}

export function SettingFields({ form }: { form: Form }): ReactNode {
  const { values, set, error } = form;
  return (
    <>
      <DestinationChoice
        chosen={values.destinations}
        onChange={(destinations) => set({ destinations })}
        error={fieldError(error, 'destinations')}
      />
      <Fold title="More settings" summary={describeMore(values)}>
        <div className="grid gap-5 sm:grid-cols-2">
          {values.scheme === 'bearer' && (
            <>
              <Text
                form={form}
                field="idFrom"
                label="Event id from"
                help="A header, or a JSON Pointer into the body. Left empty: webhook-id, then Idempotency-Key, then /id."
                optional
              />
              <Text
                form={form}
                field="typeFrom"
                label="Event type from"
                help="A header or a JSON Pointer. Left empty: /type, then /event_type."
                optional
              />
            </>
          )}
          <Text
            form={form}
            field="maxWaiting"
            label="Most deliveries waiting"
            help="While one of its destinations has this many, senders are told to try again later."
          />
          {signsTime(values.scheme) && (
            <Text
              form={form}
              field="toleranceSeconds"
              name="toleranceMs"
              label="Timestamp tolerance, in seconds"
              help="A request signed further than this from now is refused."
            />
          )}
        </div>
      </Fold>
    </>
  );
}
