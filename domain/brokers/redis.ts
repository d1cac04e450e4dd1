import { z } from 'zod';
import type { FieldError } from '../common/replies';
import type { BrokerAddress, BrokerKind, BrokerOption } from './kind';
import { refuseUnusedCa } from './tls';

/** What the kinds that keep their jobs in Redis have in common. */
export const REDIS_FIELDS = {
  ports: { 'redis:': 6379, 'rediss:': 6379 },
  urlParameters: [],
  url: { label: 'Redis URL', example: 'redis://redis.example.com:6379/0' },
  credentials: { username: { label: 'User name' }, password: { label: 'Password' } },
} satisfies Partial<BrokerKind>;

export const WHEN_REMOVED: BrokerOption = {
  label: 'Removed jobs',
  hint: 'A replay fails if its job is no longer in Redis. With add, it is added again, though it may have run since.',
  example: 'fail',
  schema: z.enum(['fail', 'add'], 'Must be fail or add'),
  isAddress: true,
};

export function refuseRedisAddress(address: BrokerAddress): FieldError | null {
  if (/^(\/\d{0,5})?$/.test(new URL(address.url).pathname))
    return refuseUnusedCa(address, 'rediss:');
  return { field: 'url', message: 'The path is the number of the database, as in /0' };
}
