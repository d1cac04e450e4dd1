'use client';

import { useId, type ReactNode } from 'react';
import { summarise } from '@/components/forms/fold';
import { Field, fieldError } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import {
  MAPPED_FIELD_NAMES,
  MAPPED_FIELDS,
  type Mapping,
} from '@/domain/frameworks/mapping-fields';
import type { CollectorFormState } from './form-values';

export function describeMapping(mapping: Mapping, otherwise: string): string {
  const mapped = MAPPED_FIELD_NAMES.filter((field) => mapping[field]);
  return summarise(
    mapped.map((field) => `${MAPPED_FIELDS[field]} from ${mapping[field]}`),
    otherwise,
  );
}

interface Props {
  form: CollectorFormState;
  /** The headers and pointers to suggest. */
  sources: string[] | undefined;
  error: Error | null;
}

export function MappingFields({ form, sources, error }: Props): ReactNode {
  const { mapping } = form.values;
  const listId = useId();
  return (
    <div className="grid gap-x-3 gap-y-4 sm:grid-cols-3">
      {MAPPED_FIELD_NAMES.map((field) => {
        const name = `mapping.${field}`;
        return (
          <Field
            key={field}
            name={name}
            label={MAPPED_FIELDS[field]}
            error={form.errorAt(name) ?? fieldError(error, name)}
          >
            <Input
              list={listId}
              className="font-mono"
              autoComplete="off"
              spellCheck={false}
              value={mapping[field] ?? ''}
              onChange={({ target }) =>
                form.set({ mapping: { ...mapping, [field]: target.value } })
              }
            />
          </Field>
        );
      })}
      <datalist id={listId}>
        {sources?.map((source) => (
          <option key={source} value={source} />
        ))}
      </datalist>
    </div>
  );
}
