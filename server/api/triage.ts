import { noteDeadLetter } from '@/server/services/dead-letters/note';
import { listAssignees } from '@/server/services/groups/assignees';
import { changeGroup } from '@/server/services/groups/change';
import { getGroup } from '@/server/services/groups/get';
import { noteGroup } from '@/server/services/groups/note';
import { listViews } from '@/server/services/views/list';
import { removeView } from '@/server/services/views/remove';
import { saveView } from '@/server/services/views/save';
import { readJson, readQuery } from './read-request';
import { routes } from './routes';

export const triageRoutes = routes()
  .get('/groups/:id', async (c) =>
    c.json(await getGroup(c.var.ctx, c.var.actor, c.req.param('id'))),
  )
  .patch('/groups/:id', async (c) =>
    c.json(await changeGroup(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c))),
  )
  .get('/groups/:id/assignees', async (c) =>
    c.json(await listAssignees(c.var.ctx, c.var.actor, c.req.param('id'), readQuery(c))),
  )
  .post('/groups/:id/notes', async (c) =>
    c.json(await noteGroup(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c)), 201),
  )
  .post('/dead-letters/:id/notes', async (c) => {
    const item = await noteDeadLetter(c.var.ctx, c.var.actor, c.req.param('id'), await readJson(c));
    return c.json<object, 201>(item, 201);
  })
  .get('/views', async (c) => c.json(await listViews(c.var.ctx, c.var.actor, readQuery(c))))
  .post('/views', async (c) =>
    c.json(await saveView(c.var.ctx, c.var.actor, await readJson(c)), 201),
  )
  .delete('/views/:id', async (c) => {
    await removeView(c.var.ctx, c.var.actor, c.req.param('id'));
    return c.body(null, 204);
  });
