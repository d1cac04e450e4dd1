import { z } from 'zod';
import { pageShape, reasonSchema, requiredText, slugSchema, text } from '../common/input';
import type { Grant } from './replies';
import { ROLES } from './roles';

export const MIN_PASSWORD_LENGTH = 8;
const MAX_PASSWORD_LENGTH = 256;
const MAX_EMAIL_LENGTH = 254;
const MAX_GRANTS = 500;

const typedEmail = text(MAX_EMAIL_LENGTH).trim().toLowerCase();
/** The pattern that browsers use, which also takes internal addresses such as `admin@localhost`. */
export const emailSchema = typedEmail.regex(z.regexes.html5Email, 'Must be an email address');
const nameSchema = requiredText(100);
const typedPassword = text(MAX_PASSWORD_LENGTH);
export const passwordSchema = typedPassword.min(
  MIN_PASSWORD_LENGTH,
  `Must be at least ${MIN_PASSWORD_LENGTH} characters`,
);

const grantsSchema = z
  .array(z.strictObject({ role: z.enum(ROLES), team: slugSchema.nullable().default(null) }))
  .max(MAX_GRANTS);

/** What someone types to sign in. It is not held to the rules for a new password. */
export const credentialsShape = { email: typedEmail, password: typedPassword };
export const credentialsSchema = z.strictObject(credentialsShape);
export type Credentials = z.output<typeof credentialsSchema>;

export const firstAdminSchema = z.strictObject({
  email: emailSchema,
  name: nameSchema,
  password: passwordSchema,
});
export type FirstAdmin = z.output<typeof firstAdminSchema>;

export const setupSchema = firstAdminSchema.extend({ token: text(200) });
export const setupQuerySchema = z.strictObject({ token: text(200).optional() });

export const createUserSchema = firstAdminSchema.extend({
  /** Without one, the person gets in by an invite or by single sign-on. */
  password: passwordSchema.optional(),
  roles: grantsSchema,
});

export const updateUserSchema = z
  .strictObject({
    name: nameSchema,
    email: emailSchema.describe(
      'A new one ends the person’s sessions and withdraws their unused link. It is refused for someone who uses single sign-on.',
    ),
    roles: grantsSchema,
    disabled: z.boolean(),
    password: passwordSchema,
  })
  .partial();
export type UpdateUserInput = z.input<typeof updateUserSchema>;

export const changePasswordSchema = z.strictObject({
  currentPassword: typedPassword,
  newPassword: passwordSchema,
});

export const recoverAdminSchema = z.strictObject({
  email: emailSchema,
  create: z.boolean().default(false),
  reason: reasonSchema.optional(),
});

export const listUsersSchema = z.strictObject(pageShape);

/** Without repeats and in one order, so that two sets of roles can be compared. */
export function tidyGrants(grants: Grant[]): Grant[] {
  return ROLES.flatMap((role) => {
    const teams = new Set(grants.filter((grant) => grant.role === role).map(({ team }) => team));
    return [...teams].sort().map((team) => ({ role, team }));
  });
}
