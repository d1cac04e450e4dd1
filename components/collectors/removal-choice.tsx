'use client';

import { Eye, PackageMinus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Choices } from '@/components/destinations/form-parts';
import { Callout } from '@/components/ui/callout';
import { describeCollecting, removesMessages } from '@/domain/brokers/effect';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { CollectorFormState } from './form-values';

const WAYS = [
  {
    value: 'move',
    label: 'Remove them from the queue',
    help: 'They move to Nixie. You can give them back later.',
  },
  {
    value: 'copy',
    label: 'Leave them in the queue',
    help: 'For a trial, or to keep the queue as it is.',
  },
];

/** Says what collecting does to the source, and where the kind allows it, lets that be chosen. */
export function RemovalChoice({ form }: { form: CollectorFormState }): ReactNode {
  const { values } = form;
  const { label, keeping } = BROKER_KINDS[values.kind];
  const removes = removesMessages(values);
  const choose = (way: string): void =>
    form.set({ options: { ...values.options, remove: way === 'copy' ? 'false' : '' } });
  return (
    <>
      {keeping && (
        <Choices
          legend="Once messages are stored"
          options={WAYS}
          value={removes ? 'move' : 'copy'}
          error={form.errorAt('options.remove')}
          onChange={choose}
        />
      )}
      <Callout
        tone={removes ? 'warning' : 'neutral'}
        icon={removes ? PackageMinus : Eye}
        title={removes ? `Messages move from ${label} to Nixie` : 'Nixie takes a copy'}
      >
        {describeCollecting(values)}
        {keeping && !removes && (
          <p className="mt-1.5">
            <b className="font-medium text-ink">If yours is not one:</b> {keeping.instead}
          </p>
        )}
      </Callout>
    </>
  );
}
