import { parseInput } from '@/domain/input';
import { tokenCredentialsSchema } from '@/domain/token';
import { requirePassword } from '@/server/services/sessions/check-password';
import { createToken } from '@/server/services/tokens/create';
import { listTokens } from '@/server/services/tokens/list';
import { revokeToken } from '@/server/services/tokens/revoke';
import { toUserActor } from '@/server/services/users/select';
import { identify } from './authenticate';
import { clientAddress } from './client-address';
import { readJson, readQuery } from './read-request';
import { routes, type Call } from './routes';

/** Sets `actor`, and returns the rest of the input. Credentials in it win over any header. */
async function identifyMaker(c: Call, input: unknown): Promise<unknown> {
  if (!(input instanceof Object && ('email' in input || 'password' in input))) {
    await identify(c);
    return input;
  }
  const { email, password, ...rest } = parseInput(tokenCredentialsSchema, input);
  const user = await requirePassword(c.var.ctx, { email, password }, clientAddress(c.env.incoming));
  c.set('actor', toUserActor(user));
  return rest;
}

/** Mounted before `authenticate`, since a password can stand in for a session. */
export const tokenRoutes = routes()
  .post('/', async (c) => {
    const input = await identifyMaker(c, await readJson(c));
    return c.json(await createToken(c.var.ctx, c.var.actor, input), 201);
  })
  .get('/', async (c) => {
    await identify(c);
    return c.json(await listTokens(c.var.ctx, c.var.actor, readQuery(c)));
  })
  .delete('/:id', async (c) => {
    await identify(c);
    await revokeToken(c.var.ctx, c.var.actor, c.req.param('id'));
    return c.body(null, 204);
  });
