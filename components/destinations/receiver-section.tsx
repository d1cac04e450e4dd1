'use client';

import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Checkbox } from '@/components/ui/checkbox';
import { FieldMessage } from '@/components/ui/field-message';
import { Input, Select } from '@/components/ui/input';
import { CATEGORIES, CATEGORY_TEXT } from '@/domain/causes/category';
import { Choices, FormSection, replaceRow, type Form } from './form-parts';
import { nextKey, type StatusRow } from './form-values';
import { SUMMARIES } from './summaries';

const IDEMPOTENT = [
  {
    value: 'yes',
    label: 'Yes, it ignores repeats',
    help: 'It is idempotent. After a timeout, Nixie tries again by itself.',
  },
  {
    value: 'no',
    label: 'No, or I am not sure',
    help: 'A repeat could charge or ship twice. After a timeout, a person decides.',
  },
] as const;

function StatusFields({ form, row }: { form: Form; row: StatusRow }): ReactNode {
  const { statusMap } = form.values;
  const error = form.errorAt(`statusMap.${row.status.trim()}`);
  const edit = (edits: Partial<StatusRow>): void =>
    form.set({ statusMap: replaceRow(statusMap, { ...row, ...edits }) });
  return (
    <div data-invalid={error}>
      <div className="grid grid-cols-[5rem_auto_minmax(0,16rem)_auto] items-center justify-start gap-2">
        <Input
          aria-label="Status"
          placeholder="409"
          inputMode="numeric"
          value={row.status}
          onChange={(event) => edit({ status: event.target.value })}
        />
        <span className="text-ink-faint">means</span>
        <Select
          aria-label={`Meaning of status ${row.status}`}
          value={row.meaning}
          onChange={(event) => edit({ meaning: event.target.value as StatusRow['meaning'] })}
        >
          <option value="already_processed">Already processed</option>
          {CATEGORIES.map((category) => (
            <option key={category} value={category}>
              {CATEGORY_TEXT[category].label}
            </option>
          ))}
        </Select>
        <Button
          variant="ghost"
          icon={X}
          aria-label={`Remove status ${row.status}`}
          onClick={() => form.set({ statusMap: statusMap.filter(({ key }) => key !== row.key) })}
        />
      </div>
      <FieldMessage message={error} />
    </div>
  );
}

export function RepliesSection({ form }: { form: Form }): ReactNode {
  const { values } = form;
  const blankRow: StatusRow = {
    key: nextKey(values.statusMap),
    status: '',
    meaning: 'already_processed',
  };
  return (
    <FormSection
      title="Statuses and ids"
      summary={SUMMARIES.replies(values)}
      description="What the receiver’s replies mean, and how it knows an event."
    >
      <Checkbox
        label="A correction of a refused event keeps its webhook-id"
        help="Untick this if the receiver remembers the ids of events that it refused, and would ignore the correction. A correction of an accepted event always gets a new id."
        checked={values.correctionKeepsWebhookId}
        onCheckedChange={(checked) => form.set({ correctionKeepsWebhookId: checked === true })}
      />
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="font-medium">Statuses with a meaning of their own</legend>
        <p className="text-xs text-ink-faint">
          For example, 409 may mean “already processed”. Unavailable and Rate limited are retried.
        </p>
        {values.statusMap.map((row) => (
          <StatusFields key={row.key} form={form} row={row} />
        ))}
        <Button
          size="sm"
          icon={Plus}
          className="self-start"
          onClick={() => form.set({ statusMap: [...values.statusMap, blankRow] })}
        >
          Add a status
        </Button>
      </fieldset>
    </FormSection>
  );
}

export function ReceiverSection({ form }: { form: Form }): ReactNode {
  const { values } = form;
  return (
    <FormSection
      title="How the receiver behaves"
      description="Nixie uses this to tell what is safe to repeat."
    >
      <Choices
        legend="Can it safely get the same event twice?"
        options={IDEMPOTENT}
        value={values.idempotent}
        error={form.errorAt('idempotent')}
        onChange={(idempotent) => form.set({ idempotent })}
      />
    </FormSection>
  );
}
