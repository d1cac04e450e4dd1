import { createEndpoint } from '@/server/services/endpoints/create';
import { getEndpoint } from '@/server/services/endpoints/get';
import { listEndpoints } from '@/server/services/endpoints/list';
import { addSecret, removeSecret } from '@/server/services/endpoints/rotate';
import { updateEndpoint } from '@/server/services/endpoints/update';
import { readJson, readQuery } from './read-request';
import { routes } from './routes';

export const endpointRoutes = routes()
  .get('/', async (c) => c.json(await listEndpoints(c.var.ctx, c.var.actor, readQuery(c))))
  .post('/', async (c) =>
    c.json(await createEndpoint(c.var.ctx, c.var.actor, await readJson(c)), 201),
  )
  .get('/:slug', async (c) =>
    c.json(await getEndpoint(c.var.ctx, c.var.actor, c.req.param('slug'))),
  )
  .patch('/:slug', async (c) =>
    c.json(await updateEndpoint(c.var.ctx, c.var.actor, c.req.param('slug'), await readJson(c))),
  )
  .post('/:slug/secrets', async (c) =>
    c.json(await addSecret(c.var.ctx, c.var.actor, c.req.param('slug'), await readJson(c)), 201),
  )
  .delete('/:slug/secrets/:id', async (c) =>
    c.json(await removeSecret(c.var.ctx, c.var.actor, c.req.param('slug'), c.req.param('id'))),
  );
