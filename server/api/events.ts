import { getEvent } from '@/server/services/events/get';
import { listEvents } from '@/server/services/events/list';
import { readEventBody } from '@/server/services/events/read-body';
import { revealEvent } from '@/server/services/events/reveal';
import { replyWithBody } from './body-reply';
import { readJson, readQuery } from './read-request';
import { routes } from './routes';

export const eventRoutes = routes()
  .get('/', async (c) => c.json(await listEvents(c.var.ctx, c.var.actor, readQuery(c))))
  .get('/:key', async (c) => c.json(await getEvent(c.var.ctx, c.var.actor, c.req.param('key'))))
  .get('/:key/body', async (c) =>
    replyWithBody(c, await readEventBody(c.var.ctx, c.var.actor, c.req.param('key'), readQuery(c))),
  )
  .post('/:key/reveal', async (c) =>
    c.json(await revealEvent(c.var.ctx, c.var.actor, c.req.param('key'), await readJson(c))),
  );
