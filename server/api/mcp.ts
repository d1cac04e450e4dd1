import type { Hono } from 'hono';
import { toAssistant } from '@/domain/access/limits';
import { Problem } from '@/domain/common/problem';
import type { Context } from '@/server/services/platform/context';
import { auditRefusals, identifyByToken } from './authenticate';
import { withBufferedBytes } from './buffered-bytes';
import { replyWithProblem } from './problem-reply';
import { parseJson, readBytes } from './read-request';
import { routes, type ApiEnv, type Call } from './routes';
import { noteRoute, traceOf } from './trace';

export const MCP_PATH = /^\/mcp\/?(\?|$)/;

const MAX_BYTES = 1024 * 1024;

/** `Host` is not trusted here: a page that has pointed its own name at this server sends that name in both. */
function requireOwnOrigin(c: Call): void {
  const origin = c.req.header('origin');
  if (origin !== undefined && origin !== new URL(c.var.ctx.url).origin)
    throw new Problem('forbidden', 'A page on another site cannot call this.');
}

async function serve(c: Call): Promise<Response> {
  const { ctx } = c.var;
  requireOwnOrigin(c);
  await identifyByToken(c);
  traceOf(c).actor = c.var.actor;
  const actor = toAssistant(c.var.actor);
  // Each request stands alone, so there is no stream to open and no session to end.
  if (c.req.method !== 'POST') return c.body(null, 405, { allow: 'POST' });

  return withBufferedBytes(ctx, async (count) => {
    const message = parseJson(await readBytes(c, MAX_BYTES, count));
    if (Array.isArray(message)) throw new Problem('malformed', 'Send one message in each request.');
    const { answer } = await import('./assistant/server');
    const request = new Request(c.req.url, { method: 'POST', headers: c.req.raw.headers });
    const reply = await answer(ctx, actor, request, message);
    return c.newResponse(reply.body, reply);
  });
}

/** The Model Context Protocol, over Streamable HTTP. */
export function createMcp(ctx: Context): Hono<ApiEnv> {
  return routes()
    .use((c, next) => {
      c.set('ctx', ctx);
      noteRoute(c, '/mcp');
      c.header('cache-control', 'no-store');
      return next();
    })
    .use(auditRefusals)
    .onError(replyWithProblem)
    .all('*', serve);
}
