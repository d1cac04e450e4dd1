import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import { sortJobHeaders } from '../job-facts';
import { QUEUE_COMPLETIONS, type BrokerAddress, type BrokerKind, type Place } from '../kind';
import { REDIS_FIELDS, refuseRedisAddress, WHEN_REMOVED } from '../redis';
import { CA_CERTIFICATE } from '../tls';

function refuse(address: BrokerAddress): FieldError | null {
  if (address.queue === '') return refuseRedisAddress(address);
  return {
    field: 'queue',
    message: 'Leave it out: Sidekiq has one dead set for all of its queues',
  };
}

function locate({ url, options: { namespace = '' } }: BrokerAddress): Place {
  return { space: `${Number(new URL(url).pathname.slice(1))} ${namespace}`, queue: 'dead' };
}

export const SIDEKIQ: BrokerKind = {
  label: 'Sidekiq',
  summary: 'The dead set. A replay puts the job back in its queue.',
  removes: false,
  collecting:
    'Collecting removes nothing: Nixie reads the dead set, and each job stays there until it is replayed.',
  ...REDIS_FIELDS,
  queue: null,
  options: {
    namespace: {
      label: 'Namespace',
      hint: 'Only if the application uses redis-namespace.',
      schema: requiredText(200).refine((name) => !name.endsWith(':'), 'Leave out the last colon'),
      isAddress: true,
    },
    maxJobs: {
      label: 'Size of the dead set',
      hint: 'If dead_max_jobs is not 10000. By it Nixie tells when jobs were trimmed before it read them.',
      example: '10000',
      schema: requiredText(9).regex(/^[1-9]\d*$/, 'Write a whole number, as in 10000'),
      keepsCursor: true,
    },
    whenRemoved: {
      ...WHEN_REMOVED,
      hint: 'A replay fails if its job has left the dead set. With add, it is queued again, though it may have run since.',
    },
    jobClass: {
      label: 'Class for other events',
      hint: 'Only to send webhooks or a table’s rows to a queue. Its perform is given the body as a string, and the type.',
      example: 'Webhooks::ReceiveJob',
      schema: requiredText(200).regex(/^[A-Z][\w:]*$/, 'Write a Ruby class’s name'),
      isAddress: true,
      keepsCursor: true,
    },
    caCertificate: CA_CERTIFICATE,
  },
  refuse,
  locate,
  describeMissed: () =>
    'The dead set was full, and Sidekiq may have trimmed jobs from it before Nixie could read them. Raise dead_max_jobs.',
  replay: {
    text: 'A replay moves the job from the dead set to this queue, as Sidekiq’s own retry does.',
    completions: QUEUE_COMPLETIONS,
    retriesJob: true,
    movesJob: true,
    sortHeaders: (headers) => sortJobHeaders(headers),
  },
};
