import { MAX_REQUEST_BYTES } from '@/domain/limits';
import { correctDeadLetter } from '@/server/services/dead-letters/correct';
import { getDeadLetter } from '@/server/services/dead-letters/get';
import { listDeadLetters } from '@/server/services/dead-letters/list';
import { readBody } from '@/server/services/dead-letters/read-body';
import { reportDeadLetters, requireReporter } from '@/server/services/dead-letters/report';
import { revealDeadLetter } from '@/server/services/dead-letters/reveal';
import { summariseDeadLetters } from '@/server/services/dead-letters/summarise';
import { listGroups } from '@/server/services/groups/list';
import { replyWithBody } from './body-reply';
import { readBytes, readJson, readQuery } from './read-request';
import { routes } from './routes';

export const deadLetterRoutes = routes()
  .post('/dead-letters', async (c) => {
    requireReporter(c.var.actor);
    const stored = await reportDeadLetters(
      c.var.ctx,
      c.var.actor,
      await readBytes(c, MAX_REQUEST_BYTES),
    );
    return c.json(stored, stored.items.some(({ status }) => status === 'created') ? 201 : 200);
  })
  .get('/dead-letters', async (c) =>
    c.json(await listDeadLetters(c.var.ctx, c.var.actor, readQuery(c))),
  )
  .get('/dead-letters/summary', async (c) =>
    c.json(await summariseDeadLetters(c.var.ctx, c.var.actor, readQuery(c))),
  )
  .get('/dead-letters/:id', async (c) =>
    c.json<object>(await getDeadLetter(c.var.ctx, c.var.actor, c.req.param('id'))),
  )
  .get('/dead-letters/:id/body', async (c) =>
    replyWithBody(c, await readBody(c.var.ctx, c.var.actor, c.req.param('id'), readQuery(c))),
  )
  .post('/dead-letters/:id/reveal', async (c) =>
    c.json(await revealDeadLetter(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c))),
  )
  .post('/dead-letters/:id/revisions', async (c) => {
    const request = await readBytes(c, MAX_REQUEST_BYTES);
    return c.json<object, 201>(
      await correctDeadLetter(c.var.ctx, c.var.actor, c.req.param('id'), request),
      201,
    );
  })
  .get('/groups', async (c) => c.json(await listGroups(c.var.ctx, c.var.actor, readQuery(c))));
