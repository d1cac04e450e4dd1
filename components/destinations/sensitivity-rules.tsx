'use client';

import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { FieldMessage } from '@/components/ui/field-message';
import { Input, Select } from '@/components/ui/input';
import { SENSITIVITY_LABEL } from '@/domain/destinations/delivery-policy';
import { replaceRow, type Form } from './form-parts';
import { nextKey, type LevelRow } from './form-values';

const LEVELS: LevelRow['sensitivity'][] = ['customer_facing', 'financial'];

function LevelFields({
  form,
  row,
  index,
}: {
  form: Form;
  row: LevelRow;
  index: number;
}): ReactNode {
  const rows = form.values.sensitivityRules;
  const error = form.errorAt(`sensitivityRules[${index}].type`);
  const edit = (edits: Partial<LevelRow>): void =>
    form.set({ sensitivityRules: replaceRow(rows, { ...row, ...edits }) });
  return (
    <div data-invalid={error}>
      <div className="grid grid-cols-[2fr_1fr_auto] gap-2">
        <Input
          aria-label={`Stricter event type ${index + 1}`}
          placeholder="refund.*"
          className="font-mono"
          autoComplete="off"
          spellCheck={false}
          value={row.type}
          onChange={(event) => edit({ type: event.target.value })}
        />
        <Select
          aria-label={`Sensitivity of type ${index + 1}`}
          value={row.sensitivity}
          onChange={(event) => edit({ sensitivity: event.target.value as LevelRow['sensitivity'] })}
        >
          {LEVELS.map((level) => (
            <option key={level} value={level}>
              {SENSITIVITY_LABEL[level]}
            </option>
          ))}
        </Select>
        <Button
          variant="ghost"
          icon={X}
          aria-label={`Remove type ${index + 1}`}
          onClick={() => form.set({ sensitivityRules: rows.filter(({ key }) => key !== row.key) })}
        />
      </div>
      <FieldMessage message={error} />
    </div>
  );
}

export function SensitivityRules({ form }: { form: Form }): ReactNode {
  const { sensitivityRules: rows, sensitivity } = form.values;
  if (sensitivity === 'financial' && rows.length === 0) return null;
  const blankRow: LevelRow = { key: nextKey(rows), type: '', sensitivity: 'financial' };
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="mb-1.5 font-medium">Stricter event types</legend>
      {rows.map((row, index) => (
        <LevelFields key={row.key} {...{ form, row, index }} />
      ))}
      <Button
        size="sm"
        icon={Plus}
        className="self-start"
        onClick={() => form.set({ sensitivityRules: [...rows, blankRow] })}
      >
        Add a stricter type
      </Button>
      <p className="text-xs text-ink-faint">
        An event takes the highest sensitivity that fits its type. End with * to match by the start.
      </p>
    </fieldset>
  );
}
