import { approveBatch, rejectBatch } from '@/server/services/batches/approve';
import { changeBatch } from '@/server/services/batches/change';
import { cancelBatch, pauseBatch, resumeBatch } from '@/server/services/batches/control';
import { draftBatch } from '@/server/services/batches/draft';
import { getBatch } from '@/server/services/batches/get';
import { listBatches, listBatchItems } from '@/server/services/batches/list';
import { submitBatch } from '@/server/services/batches/submit';
import { draftCorrection } from '@/server/services/corrections/draft';
import { MAX_PLAIN_REQUEST_BYTES, parseJson, readBytes, readJson, readQuery } from './read-request';
import { routes } from './routes';

export const batchRoutes = routes()
  .post('/batches', async (c) => {
    const request = await readBytes(c, MAX_PLAIN_REQUEST_BYTES);
    const input = parseJson(request) as { action?: unknown } | null;
    const draft = input?.action === 'correct' ? draftCorrection : draftBatch;
    return c.json(await draft(c.var.ctx, c.var.actor, input, request), 201);
  })
  .get('/batches', async (c) => c.json(await listBatches(c.var.ctx, c.var.actor, readQuery(c))))
  .get('/batches/:id', async (c) =>
    c.json(await getBatch(c.var.ctx, c.var.actor, c.req.param('id'))),
  )
  .patch('/batches/:id', async (c) =>
    c.json(await changeBatch(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c))),
  )
  .get('/batches/:id/items', async (c) =>
    c.json(await listBatchItems(c.var.ctx, c.var.actor, c.req.param('id'), readQuery(c))),
  );

const COMMANDS = {
  submit: submitBatch,
  approve: approveBatch,
  reject: rejectBatch,
  pause: pauseBatch,
  resume: resumeBatch,
  cancel: cancelBatch,
};

for (const [name, command] of Object.entries(COMMANDS)) {
  batchRoutes.post(`/batches/:id/${name}`, async (c) =>
    c.json(await command(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c))),
  );
}
