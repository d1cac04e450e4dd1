import { array, nullable, object, union, z } from 'zod';
import { boolean, each, id, instant, number, string, type Each } from '../common/reply-parts';
import { ROLES, SERVICE_SCOPES, TOKEN_ACCESS } from './roles';

export const grant = object({ role: z.enum(ROLES), team: nullable(string) }).meta({
  id: 'Grant',
  description: 'A role in one team, or in all of them when `team` is null.',
});
export type Grant = z.infer<typeof grant>;

export const person = object({ id, email: string, name: string }).meta({ id: 'Person' });
export type Person = z.infer<typeof person>;

const permission = union([
  object({ allowed: z.literal(true) }),
  object({ allowed: z.literal(false), reason: string }),
]).meta({
  id: 'Permission',
  description: 'Whether an action is open to someone; the reason is shown on the disabled control.',
});
export type Permission = z.infer<typeof permission>;

/** What the reader may do with something. */
export function can<const Action extends string>(
  actions: Action[],
): Each<Action, typeof permission> {
  return each(actions, permission);
}

const waysIn = object({
  passwords: boolean,
  provider: nullable(string).describe('The name of the single sign-on provider, if there is one.'),
  rolesFromGroups: boolean,
}).meta({ id: 'WaysIn', description: 'How people sign in to this installation.' });
export type WaysIn = z.infer<typeof waysIn>;

export const me = object({
  ...person.shape,
  roles: array(grant),
  sso: boolean.describe('Whether the person is linked to single sign-on.'),
  signIn: waysIn,
  reveals: object({ of: z.enum(['dead_letter', 'event']), id, endsInMs: number })
    .array()
    .describe("Their reveals that have not ended. An event's `id` is its key."),
  accessVersion: string.describe(
    'Changes when masks, owners or an erasure may have hidden something that was read earlier.',
  ),
  instance: object({ url: string, engine: z.enum(['postgres', 'embedded']), demo: boolean }),
}).meta({ id: 'Me', description: 'The reply of `GET /me`.' });
export type Me = z.infer<typeof me>;

export const user = object({
  ...person.shape,
  roles: array(grant),
  disabled: boolean,
  hasPassword: boolean,
  sso: boolean.describe('Whether they are linked to single sign-on.'),
  invite: object({ expiresAt: instant, expired: boolean })
    .nullable()
    .describe('Their unused link for choosing a password.'),
  lastSignInAt: nullable(instant),
  createdAt: instant,
}).meta({ id: 'User' });
export type User = z.infer<typeof user>;

export const setupStatus = object({
  needed: boolean.describe('True until there is an admin.'),
  tokenValid: boolean.describe('Whether the `token` that was asked about can make that admin.'),
}).meta({ id: 'SetupStatus', description: 'Whether the first admin can be made.' });
export type SetupStatus = z.infer<typeof setupStatus>;

export const issuedInvite = object({ url: string, expiresAt: instant }).meta({
  id: 'IssuedInvite',
  description: 'The only reply that ever holds the link.',
});
export type IssuedInvite = z.infer<typeof issuedInvite>;

export const invitee = object({ email: string, name: string }).meta({
  id: 'Invitee',
  description: 'Whom a link is for.',
});
export type Invitee = z.infer<typeof invitee>;

export const team = object({ slug: string, name: string, createdAt: instant }).meta({ id: 'Team' });
export type Team = z.infer<typeof team>;

export const token = object({
  id,
  name: string,
  hint: string.describe("The token's first characters."),
  kind: z.enum(['personal', 'service']),
  user: person
    .extend({ disabled: boolean })
    .describe('Whose token it is, or who made a service token.'),
  scopes: z.enum(SERVICE_SCOPES).array().nullable(),
  destination: nullable(string),
  access: z.enum(TOKEN_ACCESS).nullable().describe('Null for a service token.'),
  destinations: nullable(array(string)).describe('Those that a personal token is narrowed to.'),
  parentId: nullable(id).describe('The token that was used to make this one.'),
  expiresAt: nullable(instant),
  expired: boolean,
  lastUsedAt: nullable(instant),
  createdAt: instant,
}).meta({ id: 'Token' });
export type Token = z.infer<typeof token>;

export const createdToken = object({ ...token.shape, token: string }).meta({
  id: 'CreatedToken',
  description: 'The only reply that ever holds the token itself.',
});
export type CreatedToken = z.infer<typeof createdToken>;
