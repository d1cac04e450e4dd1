import type { Hono } from 'hono';
import { Problem } from '@/domain/problem';
import type { Context } from '@/server/services/context';
import { replyWithProblem } from './problem-reply';
import { routes, type ApiEnv } from './routes';

export function createApi(ctx: Context): Hono<ApiEnv> {
  const app = routes();
  app.use(async (c, next) => {
    c.set('ctx', ctx);
    c.header('cache-control', 'no-store');
    c.header('x-content-type-options', 'nosniff');
    await next();
  });
  app.onError(replyWithProblem);
  app.notFound((c) => replyWithProblem(new Problem('not_found', 'There is no such route.'), c));

  // Open to callers who are not signed in.

  // Everything below needs an actor.

  return app;
}
