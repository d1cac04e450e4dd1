import { createTeam } from '@/server/services/teams/create';
import { listTeams } from '@/server/services/teams/list';
import { updateTeam } from '@/server/services/teams/update';
import { readJson, readQuery } from './read-request';
import { routes } from './routes';

export const teamRoutes = routes()
  .get('/', async (c) => c.json(await listTeams(c.var.ctx, c.var.actor, readQuery(c))))
  .post('/', async (c) => c.json(await createTeam(c.var.ctx, c.var.actor, await readJson(c)), 201))
  .patch('/:slug', async (c) =>
    c.json(await updateTeam(c.var.ctx, c.var.actor, c.req.param('slug'), await readJson(c))),
  );
