import { identify } from './authenticate';
import { withBufferedBytes } from './buffered-bytes';
import { serveOnce } from './idempotency';
import { MAX_PLAIN_REQUEST_BYTES, parseJson, readBytes, readQuery } from './read-request';
import type { Route, RouteCall } from './route';
import type { Call } from './routes';
import { enforceTokenLimits } from './token-limits';
import { noteRoute, traceOf } from './trace';

const NO_BYTES = Buffer.alloc(0);

async function run(route: Route, c: Call, bytes: Buffer): Promise<Response> {
  const call: RouteCall = {
    ctx: c.var.ctx,
    actor: c.var.actor,
    params: c.req.param(),
    get query() {
      return readQuery(c);
    },
    get body() {
      return parseJson(bytes);
    },
    bytes,
    c,
  };
  const [status = 200] = route.statuses;
  c.status(status);
  const reply = await route.handle(call);
  if (route.produces) return reply as Response;
  return status === 204 ? c.body(null) : c.json(reply as object);
}

async function serveRead(route: Route, c: Call, bytes: Buffer): Promise<Response> {
  await route.identify?.(c, parseJson(bytes));
  traceOf(c).actor = c.var.actor;
  if (!route.access.includes('public')) enforceTokenLimits(c.var.actor, route, c.req.param('slug'));

  const key = route.method === 'GET' ? undefined : c.req.header('idempotency-key');
  if (key === undefined) return run(route, c, bytes);
  return serveOnce(route, c, { key, bytes }, () => run(route, c, bytes));
}

export async function serveRoute(route: Route, c: Call): Promise<Response> {
  noteRoute(c, `/api/v1${route.path}`);
  if (!route.identify && !route.access.includes('public')) await identify(c);
  route.guard?.(c.var.actor);
  if (!route.body) return serveRead(route, c, NO_BYTES);
  return withBufferedBytes(c.var.ctx, async (count) =>
    serveRead(route, c, await readBytes(c, route.maxBytes ?? MAX_PLAIN_REQUEST_BYTES, count)),
  );
}
