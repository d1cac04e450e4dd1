import { checkEdit } from '@/server/services/contracts/check-edit';
import { draftUndo } from '@/server/services/corrections/draft';
import { listSamples } from '@/server/services/corrections/samples';
import {
  getSavedCorrection,
  removeSavedCorrection,
  saveCorrection,
} from '@/server/services/corrections/saved';
import { undoRevision } from '@/server/services/corrections/undo-revision';
import { readBytes, readJson } from './read-request';
import { routes } from './routes';

export const correctionRoutes = routes()
  .post('/dead-letters/:id/check', async (c) =>
    c.json(await checkEdit(c.var.ctx, c.var.actor, c.req.param('id'), await readBytes(c))),
  )
  .post('/dead-letters/:id/undo', async (c) => {
    const item = await undoRevision(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c));
    return c.json<object, 201>(item, 201);
  })
  .get('/batches/:id/samples', async (c) =>
    c.json(await listSamples(c.var.ctx, c.var.actor, c.req.param('id'))),
  )
  .post('/batches/:id/undo', async (c) =>
    c.json(await draftUndo(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c)), 201),
  )
  .get('/groups/:id/correction', async (c) =>
    c.json(await getSavedCorrection(c.var.ctx, c.var.actor, c.req.param('id'))),
  )
  .put('/groups/:id/correction', async (c) =>
    c.json(await saveCorrection(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c))),
  )
  .delete('/groups/:id/correction', async (c) =>
    c.json(await removeSavedCorrection(c.var.ctx, c.var.actor, c.req.param('id'))),
  );
