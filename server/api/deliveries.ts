import { confirmEvent } from '@/server/services/confirmations/confirm';
import { redeliver, sendNow } from '@/server/services/deliveries/send-again';
import { readJson } from './read-request';
import { routes } from './routes';

export const deliveryRoutes = routes().post('/confirmations', async (c) =>
  c.json(await confirmEvent(c.var.ctx, c.var.actor, await readJson(c))),
);

for (const [name, service] of Object.entries({ 'send-now': sendNow, redeliver })) {
  deliveryRoutes.post(`/events/:key/destinations/:slug/${name}`, async (c) =>
    c.json(
      await service(
        c.var.ctx,
        c.var.actor,
        c.req.param('key'),
        c.req.param('slug'),
        await readJson(c),
      ),
    ),
  );
}
