import { z } from 'zod';
import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import type { Header } from '../../payloads/header';
import { propertyHeader, sortBrokerHeaders } from '../headers';
import type { BrokerAddress, BrokerKind } from '../kind';
import { CA_CERTIFICATE, refuseUnusedCa } from '../tls';

/** A job has no headers of its own. These describe it. */
export const CREATED_AT_HEADER = propertyHeader('createdAt');
export const OPTIONS_HEADER = propertyHeader('options');
/** The last entry of the queue's event stream when the job was read. */
export const READ_AT_HEADER = propertyHeader('readAtEvent');
/** How many children a flow's parent has. */
export const CHILDREN_HEADER = propertyHeader('children');
const JOB_FACTS = [CREATED_AT_HEADER, READ_AT_HEADER, CHILDREN_HEADER];

/** Corrected headers with the job's own facts as they were: they say which job a replay may run. */
export function keepJobFacts(before: Header[], after: Header[]): Header[] {
  const facts = (headers: Header[]): Header[] =>
    headers.filter(([name]) => JOB_FACTS.includes(name));
  if (JSON.stringify(facts(before)) === JSON.stringify(facts(after))) return after;
  return [...facts(before), ...after.filter(([name]) => !JOB_FACTS.includes(name))];
}

/** An id is free again once its job is removed. Each later job's event has its creation time too. */
export function laterJobSuffix(createdAtMs: number): string {
  return `~${createdAtMs}`;
}

function refuse({ url, queue }: BrokerAddress): FieldError | null {
  if (!/^(\/\d{0,5})?$/.test(new URL(url).pathname)) {
    return { field: 'url', message: 'The path is the number of the database, as in /0' };
  }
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
  ports: { 'redis:': 6379, 'rediss:': 6379 },
  urlParameters: [],
  url: { label: 'Redis URL', example: 'redis://redis.example.com:6379/0' },
  queue: { label: 'Queue', example: 'emails' },
  options: {
    prefix: {
      label: 'Key prefix',
      hint: 'If the queue was not made with the default, bull.',
      schema: requiredText(200),
      isAddress: true,
    },
    whenRemoved: {
      label: 'Removed jobs',
      hint: 'A replay fails if its job is no longer in Redis. With add, it is added again, though it may have run since.',
      example: 'fail',
      schema: z.enum(['fail', 'add'], 'Must be fail or add'),
      isAddress: true,
    },
    caCertificate: CA_CERTIFICATE,
  },
  credentials: { username: { label: 'User name' }, password: { label: 'Password' } },
  refuse: (address) => refuse(address) ?? refuseUnusedCa(address, 'rediss:'),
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
    sortHeaders: (headers) =>
      sortBrokerHeaders(headers, ([name]) =>
        JOB_FACTS.includes(name) || name === OPTIONS_HEADER ? null : 'unsupported',
      ),
  },
};
