import { isDeepStrictEqual } from 'node:util';
import { eq } from 'drizzle-orm';
import { NOW, users } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access/abilities';
import type { Grant, User } from '@/domain/access/replies';
import { tidyGrants, updateUserSchema } from '@/domain/access/user';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { parseInput } from '@/domain/common/input';
import type { Json } from '@/domain/common/json-value';
import { Problem } from '@/domain/common/problem';
import { recordAudit } from '../../audit/record';
import type { Context } from '../../platform/context';
import { endSessions } from '../credentials/end-sessions';
import { hashPassword } from '../credentials/password';
import { refuseLinked, requirePasswordsOn } from '../credentials/require-passwords';
import { NO_INVITE } from '../credentials/store-invite';
import { forgetGuesses } from '../credentials/throttle';
import { hasAdmin, lockAdmins, replaceRoles, rolesAsJson } from '../people/roles';
import { lockUser, requireUserRow, toUser, type UserRow } from '../people/select';
import { changeEmail } from './change-email';

const patchSchema = withExpected(updateUserSchema);

export function listChanges(before: User, after: User): Record<string, Json> {
  const fields = {
    name: { from: before.name, to: after.name },
    email: { from: before.email, to: after.email },
    roles: { from: rolesAsJson(before.roles), to: rolesAsJson(after.roles) },
    disabled: { from: before.disabled, to: after.disabled },
  };
  return Object.fromEntries(
    Object.entries(fields).filter(([, { from, to }]) => !isDeepStrictEqual(from, to)),
  );
}

/** The next sign-in would undo the change, and until then it would look as if it held. */
function refuseMappedRoles(ctx: Context, user: UserRow, roles: Grant[]): void {
  if (!ctx.sso?.rules || user.ssoSubject === null) return;
  if (isDeepStrictEqual(tidyGrants(roles), user.roles)) return;
  throw new Problem(
    'conflict',
    `The roles of ${user.email} come from their groups at the sign-in provider. Change them there, or disable the person.`,
  );
}

export async function updateUser(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<User> {
  requireAbility(actor, 'configure', null);
  const { name, email, roles, disabled, password, expected } = parseInput(patchSchema, input);
  if (password !== undefined) requirePasswordsOn(ctx);
  const passwordHash = password === undefined ? undefined : await hashPassword(password);

  return ctx.db.transaction(async (tx) => {
    await lockAdmins(tx);
    const before = await lockUser(tx, id);
    requireExpected(toUser(before), expected, {
      name,
      email,
      disabled,
      roles: roles && tidyGrants(roles),
    });
    if (passwordHash) refuseLinked(before);
    if (roles) refuseMappedRoles(ctx, before, roles);
    if (email && email !== before.email) await changeEmail(tx, actor, before, email);
    await tx
      .update(users)
      .set({
        name,
        passwordHash,
        disabledAt: (disabled ?? before.disabledAt) ? (before.disabledAt ?? NOW) : null,
      })
      .where(eq(users.id, id));
    if (disabled || passwordHash) await endSessions(tx, id, NO_INVITE);
    if (roles) await replaceRoles(tx, id, roles);
    if (!(await hasAdmin(tx))) {
      throw new Problem(
        'conflict',
        'This is the last admin for all teams. Give someone else that role first.',
      );
    }
    if (passwordHash) await forgetGuesses(tx, email ?? before.email);

    const user = toUser(await requireUserRow(tx, id));
    const subject = { userId: user.id, email: user.email };
    const changes = listChanges(toUser(before), user);
    if (Object.keys(changes).length > 0) {
      await recordAudit(tx, actor, { action: 'user.updated', details: { ...subject, changes } });
    }
    if (changes.email && before.inviteSha256) {
      await recordAudit(tx, actor, { action: 'user.invite_withdrawn', details: subject });
    }
    if (passwordHash) {
      await recordAudit(tx, actor, { action: 'user.password_changed', details: subject });
    }
    return user;
  });
}
