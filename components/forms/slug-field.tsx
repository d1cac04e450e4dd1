import type { ReactNode } from 'react';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';

export function suggestSlug(name: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain.match(/[a-z0-9]+/g)?.join('-') ?? '';
}

interface Props {
  value: string;
  onChange: (slug: string) => void;
  help: string;
  error: unknown;
}

export function SlugField({ value, onChange, help, error }: Props): ReactNode {
  return (
    <Field label="Slug" name="slug" error={error} help={`${help} It cannot be changed later.`}>
      <Input
        className="font-mono"
        autoComplete="off"
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}
