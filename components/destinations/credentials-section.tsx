'use client';

import { Plus, X } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Input, Select } from '@/components/ui/input';
import { FormSection, replaceRow, TextField, type Form } from './form-parts';
import { headerName } from './form-request';
import { nextKey, type FormValues, type HeaderRow } from './form-values';
import { SCHEME_LABEL, SUMMARIES } from './summaries';

const KEPT = 'Stored. Type to replace it.';
/** `new-password` keeps a browser from filling in the admin's own password. */
const SECRET = { type: 'password', autoComplete: 'new-password' };

function HeaderFields({ form, row }: { form: Form; row: HeaderRow }): ReactNode {
  const { headers, removedHeaders } = form.values;
  const error = form.errorAt(`headers.${headerName(row)}`);
  const edit = (edits: Partial<HeaderRow>): void =>
    form.set({ headers: replaceRow(headers, { ...row, ...edits }) });
  return (
    <div data-invalid={error}>
      <div className="grid grid-cols-[2fr_3fr_auto] gap-2">
        <Input
          aria-label="Header name"
          placeholder="Name"
          className="font-mono"
          autoComplete="off"
          spellCheck={false}
          disabled={row.stored}
          value={row.name}
          onChange={(event) => edit({ name: event.target.value })}
        />
        <Input
          {...SECRET}
          aria-label={`Value of ${row.name || 'the header'}`}
          placeholder={row.stored ? KEPT : 'Value, such as Bearer …'}
          value={row.value}
          onChange={(event) => edit({ value: event.target.value })}
        />
        <Button
          variant="ghost"
          icon={X}
          aria-label={`Remove ${row.name || 'the header'}`}
          onClick={() =>
            form.set({
              headers: headers.filter(({ key }) => key !== row.key),
              removedHeaders: row.stored ? [...removedHeaders, row.name] : removedHeaders,
            })
          }
        />
      </div>
      <FieldMessage message={error} />
    </div>
  );
}

export function CredentialsSection({ form }: { form: Form }): ReactNode {
  const { headers, signingScheme } = form.values;
  const isAskedFor = useSearchParams().get('open') === 'credentials';
  const blankRow = { key: nextKey(headers), name: '', value: '', stored: false };
  return (
    <FormSection
      title="Credentials"
      summary={SUMMARIES.credentials(form.values)}
      isNeeded={isAskedFor}
      description="Stored encrypted and never shown again. A replay carries these, never the ones that were captured with the event."
    >
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-1.5 font-medium">Secret headers</legend>
        {headers.map((row) => (
          <HeaderFields key={row.key} form={form} row={row} />
        ))}
        <Button
          size="sm"
          icon={Plus}
          className="self-start"
          onClick={() => form.set({ headers: [...headers, blankRow] })}
        >
          Add a header
        </Button>
      </fieldset>
      <div className="grid gap-5 sm:grid-cols-2">
        <Field label="Signature" help="Each send is signed afresh in this scheme.">
          <Select
            value={signingScheme}
            onChange={({ target }) =>
              form.set({ signingScheme: target.value as FormValues['signingScheme'] })
            }
          >
            {Object.entries(SCHEME_LABEL).map(([scheme, label]) => (
              <option key={scheme} value={scheme}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        {signingScheme !== 'none' && (
          <TextField
            {...SECRET}
            form={form}
            field="signingSecret"
            name="signing.secret"
            label="Signing secret"
            placeholder={signingScheme === form.stored?.signingScheme ? KEPT : undefined}
          />
        )}
      </div>
    </FormSection>
  );
}
