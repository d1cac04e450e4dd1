import { AsyncLocalStorage } from 'node:async_hooks';
import type { HttpBindings } from '@hono/node-server';
import type { Hono } from 'hono';
import type { PageRequest } from '@/domain/access/console-bridge';
import type { Context } from '@/server/services/platform/context';
import type { ApiEnv } from './routes';
import { traceRequest } from './trace';

const pageRequests = new AsyncLocalStorage<PageRequest>();

/**
 * Lets whatever draws a page read the API with that request's cookie. A read takes the same routes
 * as the browser's own would, so a page can hold nothing that its reader could not ask for.
 */
export function withPageRequest(
  ctx: Context,
  api: Hono<ApiEnv>,
  env: HttpBindings,
  draw: () => void,
): void {
  const { incoming, outgoing } = env;
  async function read(url: string): Promise<Response> {
    const headers = { cookie: incoming.headers.cookie ?? '' };
    const reply = await api.fetch(new Request(new URL(url, ctx.url), { headers }), env);
    // The log has one line for the page, which names its reader and any fault, but no route.
    Object.assign(traceRequest(ctx, incoming, outgoing), { route: undefined, code: undefined });
    return reply;
  }
  // Next.js adds `_rsc` to the address when it moves between pages.
  const url = (incoming.url ?? '/').replace(/[?&]_rsc=[^&]*$/, '');
  pageRequests.run({ url, read }, draw);
}

export function currentPage(): PageRequest {
  const page = pageRequests.getStore();
  if (!page) throw new Error('No page is being drawn.');
  return page;
}
