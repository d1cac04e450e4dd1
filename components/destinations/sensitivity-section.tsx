'use client';

import type { ReactNode } from 'react';
import { Fold } from '@/components/forms/fold';
import { useApprovers } from '@/components/queries/destinations';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Select, Textarea } from '@/components/ui/input';
import { Link } from '@/components/ui/link';
import { plural } from '@/domain/common/format';
import {
  SENSITIVITIES,
  SENSITIVITY_LABEL,
  type Sensitivity,
} from '@/domain/destinations/delivery-policy';
import { highestSensitivity } from '@/domain/destinations/sensitivity-rules';
import type { Approvers } from '@/domain/setup/destination-replies';
import { Choices, FormSection, TextField, type Form, type FormWith } from './form-parts';
import type { FormValues } from './form-values';
import { PathMatchList } from './path-matches';
import { SensitivityRules } from './sensitivity-rules';
import { SUMMARIES } from './summaries';

const HELP: Record<Sensitivity, string> = {
  standard: 'Payloads are shown. Operators act without approval.',
  customer_facing: 'Payloads are shown. An owner approves each replay, discard and resolve.',
  financial: 'Values are hidden until revealed with a reason. One or two owners approve.',
};
export const SENSITIVITY_OPTIONS = SENSITIVITIES.map((value) => ({
  value,
  label: SENSITIVITY_LABEL[value],
  help: HELP[value],
}));

const PATH_FIELDS = {
  maskPaths: {
    label: 'Masked paths',
    help: 'Always hidden until revealed.',
    example: '/cards/*/number',
  },
  visiblePaths: {
    label: 'Visible paths',
    help: 'The only values shown, and searchable, without a reveal.',
    example: '/lines/*/amount',
  },
};

type PathField = keyof typeof PATH_FIELDS;

export function PathsField({
  form,
  field,
  countAt,
}: {
  form: FormWith<PathField>;
  field: PathField;
  /** The destination whose items the paths are tried on. */
  countAt?: string;
}): ReactNode {
  const { label, help, example } = PATH_FIELDS[field];
  return (
    <Field
      optional
      label={label}
      name={field}
      help={`${help} One JSON Pointer on each line, such as ${example}, where * is any key or index. A path goes on into a string that holds JSON${field === 'maskPaths' ? ', and also holds inside an envelope such as SNS’s' : ''}.`}
      error={form.errorAt(field)}
    >
      <Textarea
        className="font-mono"
        spellCheck={false}
        placeholder="None"
        rows={Math.max(3, form.values[field].split('\n').length)}
        value={form.values[field]}
        onChange={(event) => form.set({ [field]: event.target.value })}
      />
      {countAt && (
        <PathMatchList
          slug={countAt}
          label={`Matches in ${countAt}`}
          lines={form.values[field]}
          as={field === 'maskPaths' ? 'masked' : 'visible'}
        />
      )}
    </Field>
  );
}

function approvalsNeeded(values: FormValues): number {
  const highest = highestSensitivity(values);
  if (highest === 'financial') return Number(values.approvalsRequired);
  return highest === 'standard' && values.approvalThreshold.trim() === '' ? 0 : 1;
}

function describeShortage({ count, others }: Approvers, team: string): string {
  if (count === 0) return `Team ${team} has no owner.`;
  if (others === 0) return `You are the only owner in team ${team}.`;
  return `Team ${team} has only ${plural(others, 'owner')}${count > others ? ' besides you' : ''}.`;
}

function ApproverWarning({ values }: { values: FormValues }): ReactNode {
  const { data: approvers } = useApprovers(values.team);
  if (!approvers || approvers.others >= approvalsNeeded(values)) return null;
  return (
    <Callout
      tone="warning"
      title={approvers.others === 0 ? 'Nobody else could approve' : 'Too few people could approve'}
    >
      {describeShortage(approvers, values.team)} Nobody may approve their own request, so a batch of
      yours would wait until it expires.{' '}
      <Link href="/settings/people" target="_blank" className="link">
        Make someone an owner
      </Link>
      , or ask for less approval here.
    </Callout>
  );
}

export function SensitivitySection({ form }: { form: Form }): ReactNode {
  const { values, stored } = form;
  const financial = highestSensitivity(values) === 'financial';
  const countAt = stored?.can.configure.allowed ? stored.slug : undefined;
  // Visible paths still apply to items that were stored as financial.
  const showVisible =
    financial || values.visiblePaths !== '' || Boolean(stored?.visiblePaths.length);
  return (
    <FormSection
      title="Sensitivity"
      description="What people can see of a payload, and who must agree before it is acted on."
    >
      <Choices
        legend="These events are"
        options={SENSITIVITY_OPTIONS}
        value={values.sensitivity}
        onChange={(sensitivity) => form.set({ sensitivity })}
      />
      {(stored?.can.configure.allowed ?? true) && <ApproverWarning values={values} />}
      <Fold title="Masks and approval" summary={SUMMARIES.protection(values)}>
        <SensitivityRules form={form} />
        {values.sensitivity === 'standard' && (
          <TextField
            optional
            form={form}
            field="approvalThreshold"
            label="Ask for approval above"
            help="A batch with more items than this needs an owner’s approval."
            placeholder="No limit"
            inputMode="numeric"
            className="sm:max-w-48"
          />
        )}
        {financial && (
          <Field
            label="Approvals needed"
            name="approvalsRequired"
            error={form.errorAt('approvalsRequired')}
          >
            <Select
              className="sm:max-w-48"
              value={values.approvalsRequired}
              onChange={(event) => form.set({ approvalsRequired: event.target.value })}
            >
              <option value="1">One owner</option>
              <option value="2">Two owners</option>
            </Select>
          </Field>
        )}
        {showVisible && <PathsField form={form} field="visiblePaths" countAt={countAt} />}
        <PathsField form={form} field="maskPaths" countAt={countAt} />
      </Fold>
    </FormSection>
  );
}
