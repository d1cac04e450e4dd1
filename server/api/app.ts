import type { Hono } from 'hono';
import { Problem } from '@/domain/problem';
import type { Context } from '@/server/services/context';
import { auditRoutes } from './audit';
import { auditRefusals, authenticate } from './authenticate';
import { batchRoutes } from './batches';
import { correctionRoutes } from './corrections';
import { deadLetterRoutes } from './dead-letters';
import { deliveryRoutes } from './deliveries';
import { demoRoutes } from './demo';
import { approverRoutes, destinationRoutes } from './destinations';
import { endpointRoutes } from './endpoints';
import { eventRoutes } from './events';
import { overviewRoutes } from './overview';
import { replyWithProblem } from './problem-reply';
import { routes, type ApiEnv } from './routes';
import { teamRoutes } from './teams';
import { tokenRoutes } from './tokens';
import { triageRoutes } from './triage';
import { meRoutes, setupRoutes, userRoutes } from './users';

export function createApi(ctx: Context): Hono<ApiEnv> {
  const app = routes().basePath('/api/v1');
  app.use(async (c, next) => {
    c.set('ctx', ctx);
    c.header('cache-control', 'no-store');
    c.header('x-content-type-options', 'nosniff');
    await next();
  });
  app.use(auditRefusals);
  app.onError(replyWithProblem);
  app.notFound((c) => replyWithProblem(new Problem('not_found', 'There is no such route.'), c));

  // Open to callers who are not signed in.
  app.route('/setup', setupRoutes);
  app.route('/tokens', tokenRoutes);

  // Everything below needs an actor.
  app.use(authenticate);
  app.route('/me', meRoutes);
  app.route('/users', userRoutes);
  app.route('/teams', teamRoutes);
  app.route('/', deadLetterRoutes);
  app.route('/', batchRoutes);
  app.route('/', correctionRoutes);
  app.route('/', deliveryRoutes);
  app.route('/', triageRoutes);
  app.route('/destinations', destinationRoutes);
  app.route('/endpoints', endpointRoutes);
  app.route('/events', eventRoutes);
  app.route('/approvers', approverRoutes);
  app.route('/overview', overviewRoutes);
  app.route('/audit', auditRoutes);
  if (ctx.demo) app.route('/demo', demoRoutes);

  return app;
}
