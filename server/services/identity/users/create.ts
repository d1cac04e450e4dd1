import type { Transaction } from '@/db/database';
import { users } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access/abilities';
import type { Grant, User } from '@/domain/access/replies';
import { createUserSchema } from '@/domain/access/user';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { recordAudit } from '../../audit/record';
import type { Context } from '../../platform/context';
import { hashPassword } from '../credentials/password';
import { requirePasswordsOn } from '../credentials/require-passwords';
import { lockAdmins, replaceRoles, rolesAsJson } from '../people/roles';
import { requireUserRow, toUser } from '../people/select';

interface NewUser {
  email: string;
  name: string;
  passwordHash?: string;
  roles: Grant[];
}

export function emailTaken(email: string): Problem {
  return new Problem('conflict', `Someone already has the email ${email}.`, {
    errors: [{ field: 'email', message: 'Someone already has this email' }],
  });
}

/** The caller has checked the permission, and hashed the password before opening `tx`. */
export async function insertUser(
  tx: Transaction,
  actor: Actor,
  { roles, ...values }: NewUser,
): Promise<User> {
  const [row] = await tx.insert(users).values(values).onConflictDoNothing().returning();
  if (!row) throw emailTaken(values.email);
  await replaceRoles(tx, row.id, roles);
  const user = toUser(await requireUserRow(tx, row.id));
  await recordAudit(tx, actor, {
    action: 'user.created',
    details: {
      userId: user.id,
      email: user.email,
      name: user.name,
      roles: rolesAsJson(user.roles),
    },
  });
  return user;
}

export async function createUser(ctx: Context, actor: Actor, input: unknown): Promise<User> {
  requireAbility(actor, 'configure', null);
  const { password, ...person } = parseInput(createUserSchema, input);
  if (password !== undefined) requirePasswordsOn(ctx);
  const passwordHash = password === undefined ? undefined : await hashPassword(password);
  return ctx.db.transaction(async (tx) => {
    // Takes turns with a change of someone's email to the same address.
    await lockAdmins(tx);
    return insertUser(tx, actor, { ...person, passwordHash });
  });
}
