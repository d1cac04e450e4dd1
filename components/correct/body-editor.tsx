import { useMemo, useState, type ReactNode } from 'react';
import { CodeEditor } from '@/components/forms/code-editor';
import { readAsBase64 } from '@/components/forms/read-as-base64';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { Section } from '@/components/ui/section';
import { Segmented } from '@/components/ui/tabs';
import { toast } from '@/components/ui/toast';
import { formatBytes } from '@/domain/common/format';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import { JsonSyntaxError, JsonText } from '@/domain/json/scan';
import { sayPacking } from '@/domain/payloads/packing';
import { setLaidOut, type Draft } from './draft';

interface Props {
  draft: Draft;
  onChange: (change: (draft: Draft) => Draft) => void;
}

const LAYOUTS = [
  { value: 'laid-out', label: 'Laid out' },
  { value: 'stored', label: 'As stored' },
] as const;

function findSyntaxError(text: string): string | null {
  try {
    new JsonText(text);
    return null;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const lines = text.slice(0, error.at).split('\n');
    return `Not valid JSON at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}.`;
  }
}

function BodyUpload({ draft: { base }, onChange }: Props): ReactNode {
  const [error, setError] = useState<string>();

  async function choose(file: File | undefined): Promise<void> {
    const tooLarge = file !== undefined && file.size > MAX_BODY_BYTES;
    setError(
      tooLarge ? `The file is over the limit of ${formatBytes(MAX_BODY_BYTES)}.` : undefined,
    );
    onChange((draft) => ({ ...draft, upload: null }));
    if (!file || tooLarge) return;
    const upload = { name: file.name, sizeBytes: file.size, base64: await readAsBase64(file) };
    onChange((draft) => ({ ...draft, upload }));
  }

  if (base.hidden) return <Callout>This body can be changed only after a reveal.</Callout>;
  return (
    <>
      <Callout>
        This body is {base.body.cut ? 'too large to edit here' : 'binary'} (
        {formatBytes(base.body.sizeBytes)}). Download it from the dead letter’s page, change it, and
        choose the file.
        {base.body.packing.length > 0 &&
          ` The file is stored as it is, so it must be ${sayPacking(base.body.packing)} too.`}
      </Callout>
      <Field label="Replacement file" error={error}>
        <Input
          type="file"
          className="py-1 file:mr-3 file:font-medium file:text-accent"
          onChange={({ target }) =>
            void choose(target.files?.[0]).catch(() => setError('The file could not be read.'))
          }
        />
      </Field>
    </>
  );
}

function describeSaving({ base, layout }: Draft): string {
  const { packing } = base.body;
  if (packing.length > 0) return `Packed again as ${sayPacking(packing)} when it is saved.`;
  return layout === null
    ? 'Saved exactly as it stands here.'
    : 'Laid out for editing only: the stored spacing is kept.';
}

export function BodyEditor({ draft, onChange }: Props): ReactNode {
  const { text, layout, base } = draft;
  const isJson = base.body.kind === 'json' || /^\s*[[{]/.test(base.body.text ?? '');
  const syntaxError = useMemo(
    () => (isJson && text !== null ? findSyntaxError(text) : null),
    [isJson, text],
  );
  if (text === null)
    return (
      <Section title="Body">
        <BodyUpload draft={draft} onChange={onChange} />
      </Section>
    );

  function switchLayout(value: string): void {
    if (syntaxError) toast.message('Mend the JSON first.');
    else onChange((current) => setLaidOut(current, value === 'laid-out'));
  }

  return (
    <Section
      title="Body"
      actions={
        isJson && (
          <Segmented
            label="Layout"
            options={LAYOUTS}
            value={layout === null ? 'stored' : 'laid-out'}
            onChange={switchLayout}
          />
        )
      }
    >
      <CodeEditor
        label="Body"
        value={text}
        isJson={isJson}
        onChange={(next) => onChange((current) => ({ ...current, text: next }))}
      />
      <p className="flex flex-wrap justify-between gap-x-4 text-xs text-ink-faint">
        <span role="status" className={syntaxError ? 'text-danger' : undefined}>
          {isJson && (syntaxError ?? 'Valid JSON')}
        </span>
        {describeSaving(draft)}
      </p>
    </Section>
  );
}
