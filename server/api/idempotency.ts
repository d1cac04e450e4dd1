import { createHash } from 'node:crypto';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { invalidField } from '@/domain/common/problem';
import { actOnce } from '@/server/services/platform/idempotency/act-once';
import type { Route } from './route';
import type { Call } from './routes';

export const KEY_PATTERN = /^[ -~]{1,255}$/;

/** The dead letter, event, group or batch that a reply tells of. */
function nameSubject({ path }: Route, c: Call, text: string): string | undefined {
  const [, noun = '', place] = path.split('/');
  if (!['dead-letters', 'events', 'groups', 'batches'].includes(noun)) return undefined;
  // A reply may be a batch other than the one in the address, or hold one that it drafted.
  if (noun === 'batches' || noun === 'events') {
    const reply = JSON.parse(text) as { id: string; batch?: { id: string } | null };
    const batch = noun === 'batches' ? reply : reply.batch;
    if (batch) return `batches/${batch.id}`;
  }
  return place?.startsWith(':') ? `${noun}/${c.req.param(place.slice(1))}` : undefined;
}

/** Serves a write that came with an `Idempotency-Key`. */
export async function serveOnce(
  route: Route,
  c: Call,
  { key, bytes }: { key: string; bytes: Buffer },
  run: () => Promise<Response>,
): Promise<Response> {
  if (!KEY_PATTERN.test(key)) {
    throw invalidField('Idempotency-Key', 'Use 1 to 255 printable ASCII characters');
  }
  // An export is a POST only for the size of its selection. It changes nothing, and is not kept.
  if (route.produces || route.keepsNoReply) return run();

  const head = `${route.method} ${c.env.incoming.url}\n`;
  let fresh: Response | undefined;
  const { status, text } = await actOnce(c.var.ctx, c.var.actor, {
    key,
    request: createHash('sha256').update(head).update(bytes).digest('hex'),
    repeatable: route.repeatable ?? false,
    async act() {
      fresh = await run();
      const text = await fresh.clone().text();
      return { status: fresh.status, text, subject: nameSubject(route, c, text) };
    },
  });
  if (fresh) return fresh;

  c.header('idempotent-replayed', 'true');
  if (status === 204) return c.body(null, status);
  return c.body(text, status as ContentfulStatusCode, { 'content-type': 'application/json' });
}
