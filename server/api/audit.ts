import { listAudit } from '@/server/services/audit/list';
import { verifyAudit } from '@/server/services/audit/verify';
import { readQuery } from './read-request';
import { routes } from './routes';

export const auditRoutes = routes()
  .get('/', async (c) => c.json(await listAudit(c.var.ctx, c.var.actor, readQuery(c))))
  .get('/verify', async (c) => c.json(await verifyAudit(c.var.ctx, c.var.actor)));
