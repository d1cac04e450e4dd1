import { firstAdminSchema } from '@/domain/access/user';
import { parseInput } from '@/domain/common/input';
import type { Context } from '../../platform/context';
import { hasAdmin } from '../people/roles';
import { createFirstAdmin, issueSetupToken } from './setup';

/** Runs at every start. Once there is an admin, the settings change nothing. */
export async function prepareFirstAdmin(
  ctx: Context,
  { email, password }: { email?: string; password?: string },
): Promise<{ setupUrl: string | null }> {
  if (ctx.passwordsOff || (await hasAdmin(ctx.db))) return { setupUrl: null };
  if (email === undefined && password === undefined) {
    const token = await issueSetupToken(ctx);
    return { setupUrl: token && `${ctx.url}/setup#token=${token}` };
  }
  await createFirstAdmin(ctx, parseInput(firstAdminSchema, { email, password, name: 'Admin' }));
  return { setupUrl: null };
}
