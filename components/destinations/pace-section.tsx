'use client';

import type { ReactNode } from 'react';
import { DEFAULT_RETRY } from '@/domain/destinations/retry-policy';
import { FormSection, TextField, type Form } from './form-parts';
import { SUMMARIES } from './summaries';

const { replay } = DEFAULT_RETRY;

const RETRY_FIELDS = [
  {
    field: 'maxAttempts',
    label: 'Attempts',
    help: `For each delivery, the first included. Left empty, a live delivery gets ${DEFAULT_RETRY.live.maxAttempts}.`,
    usual: replay.maxAttempts,
  },
  {
    field: 'maxElapsedMs',
    label: 'Time limit, in seconds',
    help: 'Time paused or waiting for pace is not counted.',
    usual: replay.maxElapsedMs / 1000,
  },
  {
    field: 'baseDelayMs',
    label: 'First wait, in seconds',
    help: 'It doubles after each attempt; a random part of it is used.',
    usual: replay.baseDelayMs / 1000,
  },
  {
    field: 'maxDelayMs',
    label: 'Longest wait, in seconds',
    help: 'A receiver’s Retry-After can ask for more.',
    usual: replay.maxDelayMs / 1000,
  },
] as const;

export function PaceSection({ form }: { form: Form }): ReactNode {
  return (
    <FormSection
      title="Pace"
      summary={SUMMARIES.pace(form.values)}
      description="These limits hold for all batches and processes together."
    >
      <div className="grid gap-5 sm:grid-cols-3">
        <TextField
          form={form}
          field="maxRatePerSecond"
          label="Rate cap, per second"
          help="Leave it empty for no cap."
          placeholder="No cap"
          inputMode="decimal"
        />
        <TextField
          form={form}
          field="concurrency"
          label="Requests at once"
          help="The most that await a reply."
          inputMode="numeric"
        />
        <TextField
          form={form}
          field="timeoutMs"
          label="Timeout, in seconds"
          help="After it, the outcome is unknown."
          inputMode="decimal"
        />
      </div>
    </FormSection>
  );
}

export function RetrySection({ form }: { form: Form }): ReactNode {
  return (
    <FormSection
      title="Retries"
      summary={SUMMARIES.retries(form.values)}
      description="Only failures that may pass are retried."
    >
      <div className="grid gap-5 sm:grid-cols-2">
        {RETRY_FIELDS.map(({ usual, ...rest }) => (
          <TextField
            key={rest.field}
            form={form}
            name={`retry.${rest.field}`}
            placeholder={`${usual} by default`}
            inputMode="decimal"
            {...rest}
          />
        ))}
      </div>
    </FormSection>
  );
}
