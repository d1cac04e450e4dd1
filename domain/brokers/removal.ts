import { z } from 'zod';
import type { BrokerAddress, BrokerOption } from './kind';

/** For a kind with `keeping`, as `options.remove`. */
export const REMOVE_OPTION: BrokerOption = {
  label: 'Remove messages',
  schema: z
    .string()
    .trim()
    .toLowerCase()
    .refine((value) => value === 'true' || value === 'false', 'Must be true or false'),
};

/** Whether a collector of a kind that removes messages was told to leave them in their queue. */
export function isKeeping({ options }: Pick<BrokerAddress, 'options'>): boolean {
  return options.remove === 'false';
}
