import { readDemoReceiver, switchDemoService } from '@/server/services/demo/receiver';
import { readJson } from './read-request';
import { routes } from './routes';

/** Mounted in the demo only. */
export const demoRoutes = routes()
  .get('/receiver', async (c) => c.json(await readDemoReceiver(c.var.ctx, c.var.actor)))
  .put('/receiver/services/:slug', async (c) => {
    const { ctx, actor } = c.var;
    return c.json(await switchDemoService(ctx, actor, c.req.param('slug'), await readJson(c)));
  });
