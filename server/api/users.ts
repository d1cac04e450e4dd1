import { changePassword } from '@/server/services/users/change-password';
import { createUser } from '@/server/services/users/create';
import { describeMe } from '@/server/services/users/describe-me';
import { listUsers } from '@/server/services/users/list';
import { completeSetup, readSetup } from '@/server/services/users/setup';
import { updateUser } from '@/server/services/users/update';
import { renewSession } from './authenticate';
import { clientAddress } from './client-address';
import { readJson, readQuery } from './read-request';
import { routes } from './routes';

export const setupRoutes = routes()
  .get('/', async (c) => c.json(await readSetup(c.var.ctx, readQuery(c))))
  .post('/', async (c) => c.json(await completeSetup(c.var.ctx, await readJson(c)), 201));

export const meRoutes = routes()
  .get('/', (c) => c.json(describeMe(c.var.ctx, c.var.actor)))
  .post('/password', async (c) => {
    const { ctx, actor } = c.var;
    const address = clientAddress(c.env.incoming);
    await renewSession(c, await changePassword(ctx, actor, await readJson(c), address));
    return c.body(null, 204);
  });

export const userRoutes = routes()
  .get('/', async (c) => c.json(await listUsers(c.var.ctx, c.var.actor, readQuery(c))))
  .post('/', async (c) => c.json(await createUser(c.var.ctx, c.var.actor, await readJson(c)), 201))
  .patch('/:id', async (c) =>
    c.json(await updateUser(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c))),
  );
