'use client';

import { ArrowUp, Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useTeams } from '@/components/queries/teams';
import { Button } from '@/components/ui/button';
import { FieldMessage } from '@/components/ui/field-message';
import { Input, Select } from '@/components/ui/input';
import { ALLOWED, can, refused } from '@/domain/access/abilities';
import { FormSection, replaceRow, TextField, type Form } from './form-parts';
import { nextKey, type RuleRow } from './form-values';
import { SUMMARIES } from './summaries';

const PATTERNS = [
  { field: 'type', label: 'Event type', placeholder: 'Any type' },
  { field: 'source', label: 'Source', placeholder: 'Any source' },
] as const;

function RuleFields({ form, row, index }: { form: Form; row: RuleRow; index: number }): ReactNode {
  const me = useMe();
  const { ownerRules } = form.values;
  const teams = useTeams().data?.filter(
    ({ slug }) => slug === row.team || can(me, 'configure', slug),
  );
  const error = ['', '.type', '.source', '.team']
    .map((field) => form.errorAt(`ownerRules[${index}]${field}`))
    .find(Boolean);
  const edit = (edits: Partial<RuleRow>): void =>
    form.set({ ownerRules: replaceRow(ownerRules, { ...row, ...edits }) });
  const others = ownerRules.filter(({ key }) => key !== row.key);
  const rule = `rule ${index + 1}`;
  return (
    <div data-invalid={error}>
      <div className="grid grid-cols-[1fr_1fr_1fr_auto_auto] gap-2">
        {PATTERNS.map(({ field, label, placeholder }) => (
          <Input
            key={field}
            aria-label={`${label} of ${rule}`}
            placeholder={placeholder}
            className="font-mono"
            autoComplete="off"
            spellCheck={false}
            value={row[field]}
            onChange={(event) => edit({ [field]: event.target.value })}
          />
        ))}
        <Select
          aria-label={`Owner by ${rule}`}
          value={row.team}
          onChange={(event) => edit({ team: event.target.value })}
        >
          {(teams ?? [{ slug: row.team, name: row.team }]).map(({ slug, name }) => (
            <option key={slug} value={slug}>
              {name}
            </option>
          ))}
        </Select>
        <Button
          variant="ghost"
          icon={ArrowUp}
          aria-label={`Move ${rule} up`}
          permission={index > 0 ? ALLOWED : refused('It is already the first.')}
          onClick={() => form.set({ ownerRules: others.toSpliced(index - 1, 0, row) })}
        />
        <Button
          variant="ghost"
          icon={X}
          aria-label={`Remove ${rule}`}
          onClick={() => form.set({ ownerRules: others })}
        />
      </div>
      <FieldMessage message={error} />
    </div>
  );
}

export function OwnershipSection({ form }: { form: Form }): ReactNode {
  const { ownerRules, team } = form.values;
  const blankRow = { key: nextKey(ownerRules), type: '', source: '', team };
  return (
    <FormSection
      title="Ownership"
      summary={SUMMARIES.ownership(form.values)}
      description="Who answers for a failure, and how soon."
    >
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-1.5 font-medium">Owner rules</legend>
        {ownerRules.map((row, index) => (
          <RuleFields key={row.key} {...{ form, row, index }} />
        ))}
        <Button
          size="sm"
          icon={Plus}
          className="self-start"
          onClick={() => form.set({ ownerRules: [...ownerRules, blankRow] })}
        >
          Add a rule
        </Button>
        <p className="text-xs text-ink-faint">
          The first rule that fits gives a new dead letter its owner; the rest go to team {team}.
          End with * to match by the start, as in refund.*
        </p>
      </fieldset>
      <TextField
        form={form}
        field="responseTimeMs"
        label="Response time, in hours"
        help="An item that is still open this long after its first attempt shows as overdue."
        inputMode="decimal"
        className="sm:max-w-54"
        optional
      />
    </FormSection>
  );
}
