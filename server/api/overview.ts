import { getOverview } from '@/server/services/overview/get';
import { readQuery } from './read-request';
import { routes } from './routes';

export const overviewRoutes = routes().get('/', async (c) =>
  c.json(await getOverview(c.var.ctx, c.var.actor, readQuery(c))),
);
