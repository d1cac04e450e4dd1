'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { readAsBase64 } from '@/components/forms/read-as-base64';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { plural } from '@/domain/common/format';
import { Problem } from '@/domain/common/problem';
import { MAX_BODY_FORMAT_BYTES } from '@/domain/destinations/body-format';
import { SchemaBox } from './contract-section';
import { Choices, FormSection, replaceRow, type Form } from './form-parts';
import { nextKey, toFormValues, type FormatRow } from './form-values';
import { SUMMARIES } from './summaries';

const KINDS = [
  { value: '', label: 'JSON or text', help: 'Read as it is.' },
  { value: 'protobuf', label: 'Protobuf', help: 'Read by a descriptor set.' },
  { value: 'avro', label: 'Avro', help: 'Read by its writer’s schema.' },
] as const;
const BLANK_ROW: FormatRow = { key: 0, schema: '', type: '', schemaId: '' };
/** It is sent in base64. */
const MAX_FILE_BYTES = (MAX_BODY_FORMAT_BYTES / 4) * 3;

/** The library is large, so it is loaded only once there is a set to read. */
function useMessageNames(descriptorSet: string): UseQueryResult<string[]> {
  return useQuery({
    queryKey: ['descriptor-set', descriptorSet],
    enabled: descriptorSet !== '',
    retry: false,
    staleTime: Infinity,
    async queryFn() {
      const { listMessageNames, openDescriptorSet } =
        await import('@/domain/payloads/descriptor-set');
      return listMessageNames(openDescriptorSet(descriptorSet));
    },
  });
}

function DescriptorSetField({ form }: { form: Form }): ReactNode {
  const { data: names, error } = useMessageNames(form.values.descriptorSet);
  const [fileError, setFileError] = useState<string>();
  const unusable = error instanceof Problem ? error.extras.errors?.[0]?.message : error?.message;

  async function choose(file: File | undefined): Promise<void> {
    const tooLarge = file !== undefined && file.size > MAX_FILE_BYTES;
    setFileError(tooLarge ? 'The file is over 384 KiB. Leave out its source info.' : undefined);
    if (file && !tooLarge) form.set({ descriptorSet: await readAsBase64(file) });
  }

  return (
    <Field
      label="Descriptor set"
      name="bodyFormat.descriptorSet"
      help={
        names
          ? `A set with ${plural(names.length, 'message type')} is loaded. Choose a file to replace it.`
          : 'Make it with protoc --include_imports --descriptor_set_out=events.binpb events.proto'
      }
      error={fileError ?? unusable ?? form.errorAt('bodyFormat.descriptorSet')}
    >
      <Input
        type="file"
        className="py-1 file:mr-3 file:font-medium file:text-accent"
        onChange={({ target }) =>
          void choose(target.files?.[0]).catch(() => setFileError('The file could not be read.'))
        }
      />
    </Field>
  );
}

function SchemaEntry({ form, row, at }: { form: Form; row: FormatRow; at: string }): ReactNode {
  const { formatKind, formatRows, descriptorSet } = form.values;
  const { data: names = [] } = useMessageNames(descriptorSet);
  const edit = (change: Partial<FormatRow>): void =>
    form.set({ formatRows: replaceRow(formatRows, { ...row, ...change }) });
  return (
    <div className="flex flex-col gap-3 rounded-md border p-3">
      {formatKind === 'avro' ? (
        <Field
          label="Avro schema"
          help="The text of an .avsc file."
          error={form.errorAt(`${at}.schema`)}
        >
          <SchemaBox value={row.schema} onChange={(schema) => edit({ schema })} />
        </Field>
      ) : (
        <Field label="Message type" error={form.errorAt(`${at}.name`)}>
          <Select value={row.schema} onChange={({ target }) => edit({ schema: target.value })}>
            {!names.includes(row.schema) && (
              <option value={row.schema} disabled>
                {row.schema || 'Choose one'}
              </option>
            )}
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      )}
      <div className="flex items-start gap-5">
        <Field
          optional
          label="Only for event type"
          className="flex-1"
          error={form.errorAt(`${at}.type`)}
        >
          <Input
            value={row.type}
            placeholder="Any"
            spellCheck={false}
            onChange={({ target }) => edit({ type: target.value })}
          />
        </Field>
        <Field
          optional
          label="Confluent schema id"
          className="flex-1"
          error={form.errorAt(`${at}.schemaId`)}
        >
          <Input
            value={row.schemaId}
            inputMode="numeric"
            placeholder={formatKind === 'avro' ? 'No framing' : 'Any, or no framing'}
            onChange={({ target }) => edit({ schemaId: target.value })}
          />
        </Field>
        {formatRows.length > 1 && (
          <Button
            variant="ghost"
            icon={Trash2}
            className="mt-6"
            aria-label={`Remove schema ${formatRows.indexOf(row) + 1}`}
            onClick={() => form.set({ formatRows: formatRows.filter((other) => other !== row) })}
          />
        )}
      </div>
    </div>
  );
}

export function FormatSection({ form }: { form: Form }): ReactNode {
  const { formatKind, formatRows } = form.values;
  const list = `bodyFormat.${formatKind === 'avro' ? 'schemas' : 'messages'}`;
  const added = { ...BLANK_ROW, key: nextKey(formatRows) };

  /** Going back to the stored format brings its schemas back. */
  function choose(kind: Form['values']['formatKind']): void {
    const stored = form.stored && toFormValues(form.stored);
    const isStored = stored?.formatKind === kind;
    form.set({ formatKind: kind, formatRows: isStored ? stored.formatRows : [BLANK_ROW] });
  }

  return (
    <FormSection
      title="Body format"
      summary={SUMMARIES.format(form.values)}
      description="With a schema, binary bodies are viewed, masked, searched and corrected as JSON. Compressed ones are unpacked by their Content-Encoding, with no setting."
    >
      <Choices
        legend="Bodies are"
        value={formatKind}
        options={KINDS}
        error={form.errorAt('bodyFormat')}
        onChange={choose}
      />
      {formatKind === 'protobuf' && <DescriptorSetField form={form} />}
      {formatKind !== '' && (
        <>
          {formatRows.map((row, index) => (
            <SchemaEntry key={row.key} form={form} row={row} at={`${list}[${index}]`} />
          ))}
          <div>
            <Button icon={Plus} onClick={() => form.set({ formatRows: [...formatRows, added] })}>
              Add another {formatKind === 'avro' ? 'schema' : 'message type'}
            </Button>
            <p className="mt-1.5 text-xs text-ink-faint">
              A body is read by the one with its schema id, or else by the first that fits its event
              type.
            </p>
          </div>
        </>
      )}
    </FormSection>
  );
}
