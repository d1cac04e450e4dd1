import { createHash, type Hash } from 'node:crypto';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { invalidField } from '@/domain/problem';
import { actOnce } from '@/server/services/idempotency/act-once';
import { streamBody } from './read-request';
import type { Route } from './route';
import type { Call } from './routes';

export const KEY_PATTERN = /^[ -~]{1,255}$/;

async function* hashing(stream: AsyncIterable<Buffer>, hash: Hash): AsyncGenerator<Buffer> {
  for await (const chunk of stream) {
    hash.update(chunk);
    yield chunk;
  }
}

/** Serves a write that came with an `Idempotency-Key`. `run` is given the body to stream. */
export async function serveOnce(
  route: Route,
  c: Call,
  { key, bytes }: { key: string; bytes: Buffer },
  run: (stream: AsyncIterable<Buffer>) => Promise<Response>,
): Promise<Response> {
  if (!KEY_PATTERN.test(key)) {
    throw invalidField('Idempotency-Key', 'Use 1 to 255 printable ASCII characters');
  }
  const uploaded = createHash('sha256');
  const stream = hashing(streamBody(c), uploaded);
  async function hashUpload(): Promise<string> {
    while (!(await stream.next()).done);
    return uploaded.digest('hex');
  }

  const head = `${route.method} ${c.env.incoming.url}\n`;
  let fresh: Response | undefined;
  const { status, text } = await actOnce(c.var.ctx, c.var.actor, {
    key,
    request: createHash('sha256').update(head).update(bytes).digest('hex'),
    hashUpload: route.upload && hashUpload,
    repeatable: route.repeatable ?? false,
    async act() {
      fresh = await run(stream);
      return { status: fresh.status, text: route.produces ? null : await fresh.clone().text() };
    },
  });
  if (fresh) return fresh;

  c.header('idempotent-replayed', 'true');
  if (!text) return c.body(null, 204);
  return c.body(text, status as ContentfulStatusCode, { 'content-type': 'application/json' });
}
