'use client';

import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Input, Textarea } from '@/components/ui/input';
import { FormSection, replaceRow, type Form } from './form-parts';
import { nextKey, type SchemaRow } from './form-values';
import { SUMMARIES } from './summaries';

interface SchemaBoxProps {
  value: string;
  onChange: (text: string) => void;
}

export function SchemaBox({ value, onChange }: SchemaBoxProps): ReactNode {
  return (
    <Textarea
      value={value}
      rows={Math.min(Math.max(value.split('\n').length, 3), 14)}
      spellCheck={false}
      className="font-mono text-xs leading-5"
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

function TypeSchema({ form, row }: { form: Form; row: SchemaRow }): ReactNode {
  const { schemas } = form.values;
  const type = row.type.trim();
  const edit = (change: Partial<SchemaRow>): void =>
    form.set({ schemas: replaceRow(schemas, { ...row, ...change }) });
  return (
    <div className="flex flex-col gap-3 rounded-md border p-3">
      <div className="flex items-end gap-2">
        <Field label="Event type" className="flex-1">
          <Input
            value={row.type}
            spellCheck={false}
            onChange={({ target }) => edit({ type: target.value })}
          />
        </Field>
        <Button
          variant="ghost"
          icon={Trash2}
          aria-label={`Remove the schema for ${type || 'this event type'}`}
          onClick={() => form.set({ schemas: schemas.filter(({ key }) => key !== row.key) })}
        />
      </div>
      <Field
        label={`Schema for ${type || 'this event type'}`}
        error={form.errorAt(`schemas.${type}`)}
      >
        <SchemaBox value={row.schema} onChange={(schema) => edit({ schema })} />
      </Field>
    </div>
  );
}

export function ContractSection({ form }: { form: Form }): ReactNode {
  const { schema, schemas } = form.values;
  const added = { key: nextKey(schemas), type: '', schema: '' };
  return (
    <FormSection
      title="Contract"
      summary={SUMMARIES.contract(form.values)}
      description="What a body must look like. A received event that breaks it becomes a dead letter without being sent, and corrections are checked as they are typed."
    >
      <Field
        label="JSON Schema"
        name="schema"
        optional
        help="2020-12, or draft-07 if its $schema says so. A $ref must point within the schema."
        error={form.errorAt('schema')}
      >
        <SchemaBox value={schema} onChange={(text) => form.set({ schema: text })} />
      </Field>
      {schemas.map((row) => (
        <TypeSchema key={row.key} form={form} row={row} />
      ))}
      <div>
        <Button icon={Plus} onClick={() => form.set({ schemas: [...schemas, added] })}>
          Add a schema for one event type
        </Button>
        <p className="mt-1.5 text-xs text-ink-faint">It is used in place of the one above.</p>
        <FieldMessage message={form.errorAt('schemas')} />
      </div>
    </FormSection>
  );
}
