import type { Hono } from 'hono';
import { Problem } from '@/domain/problem';
import type { Context } from '@/server/services/context';
import { findUnready } from '@/server/services/store/check-ready';
import { replyWithProblem } from './problem-reply';
import { routes, type ApiEnv } from './routes';

const HEADERS = { 'cache-control': 'no-store' };

/** `/healthz` leaves the database out, since restarting Nixie would not bring that back. */
export function createHealth(ctx: Context): Hono<ApiEnv> {
  return routes()
    .get('/healthz', (c) => c.json({ status: 'ok' }, 200, HEADERS))
    .get('/readyz', async (c) => {
      const why = await findUnready(ctx);
      if (why === null) return c.json({ status: 'ok' }, 200, HEADERS);
      return replyWithProblem(new Problem('unavailable', why), c);
    });
}
