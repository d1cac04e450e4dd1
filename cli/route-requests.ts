import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { createApi } from '@/server/api/app';
import { noteClientAddress } from '@/server/api/console-bridge';
import { createHealth } from '@/server/api/health';
import { createIntake, INTAKE_PATH } from '@/server/api/intake';
import { createMcp, MCP_PATH } from '@/server/api/mcp';
import { withPageRequest } from '@/server/api/page-request';
import { traceRequest } from '@/server/api/trace';
import type { Context } from '@/server/services/platform/context';
import { isLoopbackHost, redirectToPublicName } from './request-host';
import { securityHeaders } from './security-headers';

const API_PATH = /^\/api\/v1(\/|\?|$)/;
const HEALTH_PATH = /^\/(healthz|readyz|metrics)(\?|$)/;

/** The API is answered beside Next.js, not through it, which is many times faster. */
export function routeRequests(ctx: Context, pages?: RequestListener): RequestListener {
  const app = createApi(ctx);
  const api = getRequestListener(app.fetch);
  const intake = getRequestListener(createIntake(ctx).fetch);
  const mcp = getRequestListener(createMcp(ctx).fetch);
  const health = getRequestListener(createHealth(ctx).fetch);
  const headers = securityHeaders(ctx.url);

  return (request, response) => {
    traceRequest(ctx, request, response);
    response.setHeaders(headers);
    if (ctx.demo && !isLoopbackHost(request.headers.host)) {
      response.writeHead(403, { 'content-type': 'text/plain' });
      return void response.end(`The demo answers only at ${ctx.url}\n`);
    }
    const path = request.url ?? '';
    if (HEALTH_PATH.test(path)) return void health(request, response);
    if (!pages) {
      response.writeHead(404, { 'content-type': 'text/plain' });
      return void response.end('A worker answers only /healthz, /readyz and /metrics.\n');
    }
    if (INTAKE_PATH.test(path)) return void intake(request, response);
    if (API_PATH.test(path)) return void api(request, response);
    if (MCP_PATH.test(path)) return void mcp(request, response);

    const location = redirectToPublicName(request, ctx.url);
    if (location) return void response.writeHead(307, { location }).end();
    noteClientAddress(request);
    // Next.js would let a shared cache keep a page for a year, long after its scripts are gone.
    if (!path.startsWith('/_next/')) response.setHeader('cache-control', 'no-store');
    withPageRequest(ctx, app, { incoming: request, outgoing: response }, () =>
      pages(request, response),
    );
  };
}
