import { useQuery } from '@tanstack/react-query';
import type { ChangeEvent, ReactNode } from 'react';
import { api } from '@/components/api/client';
import { StepList } from '@/components/correct-many/step-list';
import { Fold, summarise } from '@/components/forms/fold';
import { useBatch } from '@/components/queries/batches';
import { savedPath } from '@/components/queries/correct-many';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { useSettled } from '@/components/ui/use-settled';
import type { SavedReply } from '@/domain/batches/correction-replies';
import type { Rule } from '@/domain/rules/replies';
import { OWN_STEPS, type RuleValues } from './form-values';

export const TYPING_MS = 400;

/** Gives a control the props that tie it to one of the form's values. */
export type Bind = (name: keyof RuleValues) => {
  value: string;
  onChange: (event: ChangeEvent<{ value: string } & Element>) => void;
};

interface FoldProps {
  values: RuleValues;
  bind: Bind;
  error: unknown;
}

export function Limits({ values, bind, error }: FoldProps): ReactNode {
  const { action, maxPerItem, maxPerDay, rate } = values;
  const replays = action === 'replay';
  const summary = summarise([
    `${maxPerItem} ${maxPerItem === '1' ? 'try' : 'tries'} each`,
    `${maxPerDay} a day`,
    replays && rate !== '' && `${rate}/s`,
  ]);
  return (
    <Fold title="Limits" summary={summary}>
      <div className="grid gap-x-4 gap-y-5 sm:grid-cols-3">
        <Field
          label="Tries for each item"
          name="maxPerItem"
          error={error}
          help="Then it is left to people."
        >
          <Input inputMode="numeric" {...bind('maxPerItem')} />
        </Field>
        <Field label="Items a day" name="maxPerDay" error={error} help="Then it turns itself off.">
          <Input inputMode="numeric" {...bind('maxPerDay')} />
        </Field>
        {replays && (
          <Field
            label="Top rate per second"
            name="pace.ratePerSecond"
            error={error}
            help="Never above the destination’s cap."
          >
            <Input inputMode="decimal" placeholder="The cap" {...bind('rate')} />
          </Field>
        )}
      </div>
    </Fold>
  );
}

/** The batch of the correction that is saved on the group that a query names. */
function useSavedSteps(q: string): string | undefined {
  const groupId = /(?:^|\s)group:(\d{1,15})(?:\s|$)/.exec(q)?.[1];
  return useQuery({
    queryKey: ['saved-correction', groupId],
    queryFn: ({ signal }) => api.get<SavedReply>(savedPath(groupId ?? ''), {}, signal),
    enabled: groupId !== undefined,
    retry: false,
  }).data?.correction?.batchId;
}

function StepsOf({ batchId }: { batchId: string }): ReactNode {
  const steps = useBatch(batchId).data?.correction?.steps;
  return steps && <StepList steps={steps} />;
}

export function Correction(props: FoldProps & { stored?: Rule; startedWith: string }): ReactNode {
  const { values, bind, error, stored, startedWith } = props;
  const saved = useSavedSteps(useSettled(values.q, TYPING_MS)) ?? '';
  const offered = [...new Set([startedWith, values.steps, saved])].filter(
    (id) => id !== '' && id !== OWN_STEPS,
  );
  const isChosen = values.steps !== '';
  return (
    <Fold
      title="Correction"
      summary={isChosen ? 'Applied before each replay' : 'None'}
      isNeeded={isChosen || saved !== ''}
    >
      <Field
        label="Correct first"
        name="patchFrom"
        error={error}
        help="Name a group that has a saved correction to choose that. The rule keeps a copy."
      >
        <Select {...bind('steps')}>
          <option value="">No correction</option>
          {stored?.steps && <option value={OWN_STEPS}>The rule’s own steps</option>}
          {offered.map((id) => (
            <option key={id} value={id}>
              The steps of batch {id}
            </option>
          ))}
        </Select>
        {values.steps === OWN_STEPS && stored?.steps && <StepList steps={stored.steps} />}
        {offered.includes(values.steps) && <StepsOf batchId={values.steps} />}
      </Field>
    </Fold>
  );
}
