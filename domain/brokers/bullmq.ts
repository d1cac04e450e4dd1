import { requiredText } from '../input';
import { sortBrokerHeaders } from './headers';
import type { BrokerKind } from './kind';

export const BULLMQ: BrokerKind = {
  label: 'BullMQ',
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
  },
  credentials: { username: { label: 'User name' }, password: { label: 'Password' } },
  replay: {
    text: 'A replay retries the job itself, and is confirmed when the job completes.',
    completion: 'probe',
    sortHeaders: (headers) => sortBrokerHeaders(headers, () => null),
  },
};
