import type { Actor } from '@/domain/access';
import type { Context } from '@/server/services/context';
import { countApprovers } from '@/server/services/destinations/count-approvers';
import { createDestination } from '@/server/services/destinations/create';
import { getDestination } from '@/server/services/destinations/get';
import { listDestinations } from '@/server/services/destinations/list';
import { lowerItems } from '@/server/services/destinations/lower-items';
import { pauseDestination, resumeDestination } from '@/server/services/destinations/pause';
import { testDestination } from '@/server/services/destinations/test';
import { updateDestination } from '@/server/services/destinations/update';
import { readJson, readQuery } from './read-request';
import { routes, type Call } from './routes';

type Command = (ctx: Context, actor: Actor, slug: string, input: unknown) => Promise<object>;

async function run(command: Command, c: Call, slug: string): Promise<Response> {
  return c.json(await command(c.var.ctx, c.var.actor, slug, await readJson(c)));
}

export const destinationRoutes = routes()
  .get('/', async (c) => c.json(await listDestinations(c.var.ctx, c.var.actor, readQuery(c))))
  .post('/', async (c) => {
    return c.json(await createDestination(c.var.ctx, c.var.actor, await readJson(c)), 201);
  })
  .get('/:slug', async (c) => {
    return c.json(await getDestination(c.var.ctx, c.var.actor, c.req.param('slug')));
  })
  .patch('/:slug', (c) => run(updateDestination, c, c.req.param('slug')))
  .post('/:slug/pause', (c) => run(pauseDestination, c, c.req.param('slug')))
  .post('/:slug/resume', (c) => run(resumeDestination, c, c.req.param('slug')))
  .post('/:slug/test', (c) => run(testDestination, c, c.req.param('slug')))
  .post('/:slug/lower-items', (c) => run(lowerItems, c, c.req.param('slug')));

export const approverRoutes = routes().get('/', async (c) =>
  c.json(await countApprovers(c.var.ctx, c.var.actor, readQuery(c))),
);
