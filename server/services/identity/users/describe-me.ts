import { requireUser, type Actor } from '@/domain/access/abilities';
import { destinationsOf, sharesReveals } from '@/domain/access/limits';
import type { Me, WaysIn } from '@/domain/access/replies';
import type { Context } from '../../platform/context';
import { listReveals } from '../credentials/find-reveal';
import { readAccessVersion } from '../people/access-version';
import { requireUserRow } from '../people/select';

export function describeWaysIn({ sso, passwordsOff }: Context): WaysIn {
  return {
    passwords: !passwordsOff,
    provider: sso?.name ?? null,
    rolesFromGroups: Boolean(sso?.rules),
  };
}

export async function describeMe(ctx: Context, actor: Actor): Promise<Me> {
  const { id, email, name, roles } = requireUser(actor);
  const { url, engine, demo } = ctx;
  const { ssoSubject } = await requireUserRow(ctx.db, id);
  const ways = { sso: ssoSubject !== null, signIn: describeWaysIn(ctx) };
  const access = {
    reveals: sharesReveals(actor) && !destinationsOf(actor) ? await listReveals(ctx.db, id) : [],
    accessVersion: await readAccessVersion(ctx.db),
  };
  return { id, email, name, roles, ...ways, ...access, instance: { url, engine, demo } };
}
