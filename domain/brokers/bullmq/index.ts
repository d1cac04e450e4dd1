import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import { propertyHeader } from '../headers';
import { sortJobHeaders } from '../job-facts';
import type { BrokerAddress, BrokerKind } from '../kind';
import { REDIS_FIELDS, refuseRedisAddress, WHEN_REMOVED } from '../redis';
import { CA_CERTIFICATE } from '../tls';

export const OPTIONS_HEADER = propertyHeader('options');

/** An id is free again once its job is removed. Each later job's event has its creation time too. */
export function laterJobSuffix(createdAtMs: number): string {
  return `~${createdAtMs}`;
}

function refuseQueue({ queue }: BrokerAddress): FieldError | null {
  if (queue === '') return { field: 'queue', message: 'Required' };
  if (!queue.includes(':')) return null;
  return {
    field: 'queue',
    message: 'Give the name alone: what comes before a colon is the key prefix',
  };
}

export const BULLMQ: BrokerKind = {
  label: 'BullMQ',
  summary: 'A queue’s failed jobs. A replay retries the job.',
  removes: false,
  collecting: 'Collecting removes nothing: Nixie reads the failed jobs, and they stay in Redis.',
  ...REDIS_FIELDS,
  queue: { label: 'Queue', example: 'emails' },
  options: {
    prefix: {
      label: 'Key prefix',
      hint: 'If the queue was not made with the default, bull.',
      schema: requiredText(200),
      isAddress: true,
    },
    whenRemoved: WHEN_REMOVED,
    caCertificate: CA_CERTIFICATE,
  },
  refuse: (address) => refuseRedisAddress(address) ?? refuseQueue(address),
  locate: ({ url, queue, options: { prefix = 'bull' } }) => ({
    space: `${Number(new URL(url).pathname.slice(1))} ${prefix}`,
    queue,
  }),
  discovery: {
    noun: 'queue',
    hint: 'Nixie scans Redis for the queues under the key prefix.',
    examplePattern: '*',
    // `removeOnFail` may keep a job for only a moment.
    longestRestMs: 1000,
  },
  replay: {
    text: 'A replay retries the job itself, and is confirmed when the job completes.',
    completions: [
      {
        value: 'probe',
        label: 'When its job completes',
        help: 'Nixie watches the job after a retry. If it fails again, the same item reopens.',
      },
    ],
    retriesJob: true,
    hasFlows: true,
    sortHeaders: (headers) => sortJobHeaders(headers, OPTIONS_HEADER),
  },
};
