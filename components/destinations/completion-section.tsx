'use client';

import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Link } from '@/components/ui/link';
import { Snippet } from '@/components/ui/snippet';
import { replayOf } from '@/domain/brokers/registry';
import { formatDuration } from '@/domain/common/format';
import { confirmCommand, confirmEventCommand } from './confirm-command';
import { Choices, FormSection, TextField, type Form } from './form-parts';
import { awaitsConfirmation } from './form-values';

const COMPLETION = [
  {
    value: 'handoff',
    label: 'It has stored the event',
    help: 'Nixie hears no more. Items are resolved as accepted, which is not the same as processed.',
  },
  {
    value: 'response',
    label: 'It has processed the event',
    help: 'Items are resolved as confirmed, or as accepted after a 202.',
  },
  {
    value: 'callback',
    label: 'It will call back when it is done',
    help: 'Items wait until the receiver tells Nixie that it processed them, or could not.',
  },
  {
    value: 'probe',
    label: 'Nixie can ask whether it is done',
    help: 'Nixie asks a status URL after a send, and before a repeat, so nothing processed goes twice.',
  },
];

function HowToConfirm({ slug, isHttp }: { slug: string; isHttp: boolean }): ReactNode {
  const { url } = useMe().instance;
  return (
    <div role="group" aria-label="How to confirm" className="flex flex-col gap-1.5">
      <p className="font-medium">How to confirm</p>
      <p className="text-xs text-ink-faint">
        Give the receiver a{' '}
        <Link href="/settings/tokens" target="_blank" className="link">
          service token
        </Link>{' '}
        that confirms for this destination. When it has finished an event, it makes this call with
        the <code>{isHttp ? 'webhook-id' : 'nixie-replay'}</code> header that it was sent. If it
        could not, the outcome is <code>failed</code>, with a <code>message</code>.
      </p>
      <Snippet
        text={isHttp ? confirmCommand(url, slug) : confirmEventCommand(url, slug)}
        label="Copy command"
      />
    </div>
  );
}

export function CompletionSection({ form }: { form: Form }): ReactNode {
  const { completion, confirmWithinMs, slug, kind } = form.values;
  const isHttp = kind === 'http';
  const options = replayOf(kind)?.completions ?? COMPLETION;
  const seconds = Number(confirmWithinMs);
  const deadline = seconds > 0 && seconds < Infinity ? formatDuration(seconds * 1000) : 'this long';
  return (
    <FormSection
      title="When an event is done"
      summary={options.find(({ value }) => value === completion)?.label ?? completion}
      description="Delivery is Nixie’s job up to the receiver’s success reply. Processing is the receiver’s."
    >
      <Choices
        legend={isHttp ? 'What does its success reply mean?' : 'When is a replay done?'}
        options={options}
        value={completion}
        onChange={(chosen) => form.set({ completion: chosen })}
      />
      {completion === 'probe' && isHttp && (
        <TextField
          form={form}
          field="probeUrl"
          label="Status URL"
          inputMode="url"
          help={
            <>
              With <code>{'{id}'}</code> or <code>{'{webhookId}'}</code> in it, and{' '}
              <code>{'{source}'}</code> if needed. It answers a GET with{' '}
              <code>{'{"outcome": "processed"}'}</code>, <code>pending</code> or <code>failed</code>
              , or with 404 for an event that it has never seen. It gets the destination’s headers
              only on the same origin.
            </>
          }
        />
      )}
      {awaitsConfirmation(form.values) && (
        <TextField
          form={form}
          field="confirmWithinMs"
          label="Confirmation deadline, in seconds"
          inputMode="decimal"
          className="sm:max-w-48"
          help={`With no answer after ${deadline}, the event becomes an open dead letter whose outcome is unknown. A person decides whether it goes again.`}
        />
      )}
      {completion === 'callback' && <HowToConfirm slug={slug.trim()} isHttp={isHttp} />}
    </FormSection>
  );
}
