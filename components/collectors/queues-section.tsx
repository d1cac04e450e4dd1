'use client';

import type { UseMutationResult } from '@tanstack/react-query';
import { Radar } from 'lucide-react';
import type { ReactNode } from 'react';
import { FormSection } from '@/components/destinations/form-parts';
import { Fold } from '@/components/forms/fold';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { FieldMessage } from '@/components/ui/field-message';
import { Segmented } from '@/components/ui/tabs';
import type { BrokerDiscovery } from '@/domain/brokers/kind';
import { MAX_QUEUES } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Discovery } from '@/domain/brokers/replies';
import { plural } from '@/domain/common/format';
import { OptionSetting, Setting } from './connection-section';
import type { CollectorFormState, CollectorValues } from './form-values';
import { QueuePicker } from './queue-picker';

interface Props {
  form: CollectorFormState;
  finding: Pick<UseMutationResult<Discovery>, 'data' | 'isPending'>;
  onFind: () => void;
}

function Names({
  form,
  field,
  label,
}: Pick<Props, 'form'> & { field: 'queues' | 'exceptQueues'; label: string }): ReactNode {
  return (
    <Setting
      form={{ ...form, errorAt: () => undefined }}
      name={field}
      text={{ label, hint: 'One on each line.', multiline: true }}
      value={form.values[field].join('\n')}
      onChange={(text) => form.set({ [field]: text === '' ? [] : text.split('\n') })}
    />
  );
}

function ManyQueues({
  form,
  finding,
  onFind,
  discovery,
}: Props & { discovery: BrokerDiscovery }): ReactNode {
  const { values, set } = form;
  const { noun, hint, examplePattern } = discovery;
  const { data: found } = finding;
  const isPattern = values.reads === 'pattern';
  const error = form.errorAt('queues') ?? form.errorAt('exceptQueues');
  const typed = [
    values.queues.length > 0 && `${plural(values.queues.length, noun)} by name`,
    isPattern && values.exceptQueues.length > 0 && `${values.exceptQueues.length} left out`,
  ];
  return (
    <>
      {isPattern && (
        <Setting
          form={form}
          name="pattern"
          text={{
            label: 'Pattern',
            hint: `* stands for any text. It takes up ${noun}s that appear later, and passes over those that are in use.`,
            example: examplePattern,
          }}
          value={values.pattern}
          onChange={(pattern) => set({ pattern })}
        />
      )}
      <div className="flex flex-col gap-2" data-invalid={error}>
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Button icon={Radar} busy={finding.isPending} onClick={onFind}>
            {isPattern ? 'Show what it matches' : `Find ${noun}s`}
          </Button>
          <span className="min-w-0 flex-1 basis-56 text-xs text-ink-faint">{hint}</span>
        </div>
        {found?.ok === false && (
          <Callout tone="danger" title={`Nixie could not list the ${noun}s`}>
            {found.message}
          </Callout>
        )}
        {found?.ok && <QueuePicker {...{ form, found, noun }} />}
        <FieldMessage message={error} />
      </div>
      <Fold
        title="Type names"
        summary={typed.filter(Boolean).join(', ')}
        isNeeded={found?.ok === false && !isPattern}
      >
        <Names form={form} field="queues" label={isPattern ? 'Also read' : 'Names'} />
        {isPattern && <Names form={form} field="exceptQueues" label="Leave out" />}
      </Fold>
    </>
  );
}

function OneQueue({ form }: Pick<Props, 'form'>): ReactNode {
  const { values, set } = form;
  const { queue, options } = BROKER_KINDS[values.kind];
  return (
    <>
      {queue && (
        <Setting
          form={form}
          name="queue"
          text={queue}
          value={values.queue}
          onChange={(typed) => set({ queue: typed })}
        />
      )}
      {options.originQueue && (
        <Fold
          title="If a message names no origin"
          summary={`${options.originQueue.label}: ${values.options.originQueue || 'not set'}`}
        >
          <OptionSetting form={form} name="originQueue" text={options.originQueue} />
        </Fold>
      )}
    </>
  );
}

/** `children` is the test, at the end. */
export function QueuesSection(props: Props & { children: ReactNode }): ReactNode {
  const { form, finding, onFind, children } = props;
  const { values, set } = form;
  const { discovery } = BROKER_KINDS[values.kind];

  function choose(reads: CollectorValues['reads']): void {
    const keepsQueue = form.stored && values.reads === 'one' && values.queue !== '';
    const pattern = values.pattern || discovery?.examplePattern;
    set({
      reads,
      ...(reads === 'pattern' && { pattern }),
      ...(keepsQueue && { queues: [values.queue] }),
    });
    if (reads !== 'one' && !finding.data && values.url.trim() !== '') onFind();
  }

  return (
    <FormSection
      title="What to read"
      description={
        discovery
          ? `One collector reads up to ${MAX_QUEUES} ${discovery.noun}s over one connection.`
          : 'Test it before you add it.'
      }
    >
      {discovery && (
        <Segmented
          label="Reads"
          className="self-start"
          value={values.reads}
          onChange={choose}
          options={[
            { value: 'one', label: `One ${discovery.noun}` },
            { value: 'list', label: 'Pick from a list' },
            { value: 'pattern', label: 'By pattern' },
          ]}
        />
      )}
      {discovery && values.reads !== 'one' ? (
        <ManyQueues key={values.reads} {...{ form, finding, onFind, discovery }} />
      ) : (
        <OneQueue form={form} />
      )}
      {children}
    </FormSection>
  );
}
