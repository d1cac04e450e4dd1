import { z } from 'zod';
import { pageShape, requiredText, slugSchema } from '../common/input';
import { SERVICE_SCOPES, TOKEN_ACCESS } from './roles';
import { credentialsShape } from './user';

export const createTokenSchema = z
  .strictObject({
    name: requiredText(100),
    expiresAt: z.iso
      .datetime({ offset: true, error: 'Must be an RFC 3339 time' })
      .transform((value) => new Date(value))
      .refine((at) => at.getUTCFullYear() <= 9999, 'Must be before the year 10000')
      .nullish(),
    /** Makes it a service token. */
    scopes: z.array(z.enum(SERVICE_SCOPES)).min(1, 'Name at least one scope').max(20).nullish(),
    destination: slugSchema.nullish(),
    access: z
      .enum(TOKEN_ACCESS)
      .nullish()
      .describe('Narrows a personal token to reading, or to reading and drafting.'),
    destinations: z
      .array(slugSchema)
      .min(1, 'Name at least one destination')
      .max(100)
      .nullish()
      .describe('Narrows a personal token to these destinations.'),
  })
  .refine(({ scopes, access }) => !scopes || !access, {
    path: ['access'],
    error: 'A service token has scopes in place of this',
  })
  .refine(({ scopes, destinations }) => !scopes || !destinations, {
    path: ['destinations'],
    error: 'A service token takes one, as destination',
  })
  .refine(({ scopes, destination }) => destination || !scopes?.includes('replay'), {
    path: ['destination'],
    error: 'A token that replays is tied to one destination: name it',
  })
  .refine(({ scopes, destination }) => scopes || !destination, {
    path: ['destination'],
    error:
      'Only a service token is tied to a destination: give scopes too, or narrow a personal token with destinations',
  })
  .refine(({ scopes, destination }) => destination || !scopes?.includes('confirm'), {
    path: ['destination'],
    error: 'A token that confirms is tied to one destination: name it',
  })
  .refine(({ scopes, destination }) => !destination || !scopes?.includes('metrics'), {
    path: ['destination'],
    error: 'Metrics cover every destination, so a token that reads them is not tied to one',
  });
export type CreateTokenInput = z.input<typeof createTokenSchema>;

/** Leaves the other fields to `createTokenSchema`. */
export const tokenCredentialsSchema = z.looseObject(credentialsShape);

export const listTokensSchema = z.strictObject(pageShape);
