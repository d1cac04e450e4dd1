import type { Hono } from 'hono';
import type { ApiDescription } from '@/domain/common/openapi';
import { Problem } from '@/domain/common/problem';
import type { Context } from '@/server/services/platform/context';
import { asReader } from '@/server/services/platform/readers';
import { auditRefusals, identify } from './authenticate';
import { describeApi } from './openapi/document';
import { replyWithProblem } from './problem-reply';
import type { Route } from './route';
import { routes, type ApiEnv } from './routes';
import { serveRoute } from './serve-route';
import { listRoutes } from './table';
import { noteRoute } from './trace';

function countParams({ path }: Route): number {
  return path.split(':').length;
}

export function createApi(ctx: Context): Hono<ApiEnv> {
  const app = routes().basePath('/api/v1');
  app.use(async (c, next) => {
    c.set('ctx', ctx);
    noteRoute(c, '/api/v1/*');
    c.header('cache-control', 'no-store');
    c.header('x-content-type-options', 'nosniff');
    await next();
  });
  app.use(auditRefusals);
  app.onError(replyWithProblem);

  let description: ApiDescription | undefined;
  app.get('/openapi.json', (c) => {
    noteRoute(c, '/api/v1/openapi.json');
    description ??= describeApi(ctx);
    return c.json<object>(description);
  });
  for (const route of listRoutes(ctx).toSorted((a, b) => countParams(a) - countParams(b))) {
    app.on(route.method, route.path, (c) =>
      route.method === 'GET' ? asReader(ctx, () => serveRoute(route, c)) : serveRoute(route, c),
    );
  }
  app.all('*', async (c) => {
    await identify(c);
    throw new Problem('not_found', 'There is no such route.');
  });
  return app;
}
