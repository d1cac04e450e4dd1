import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

const CHUNK = Buffer.alloc(256 * 1024, ' ');

/** A POST that never ends, so that any reply to it came before its input was all read. */
export function startUpload(url: string, headers: Record<string, string | number> = {}) {
  const outgoing = request(url, {
    method: 'POST',
    agent: false,
    // Otherwise this side would close the connection at the reply.
    headers: { connection: 'keep-alive', ...headers },
  });
  outgoing.flushHeaders();
  const reply = once(outgoing, 'response').then(async ([incoming]) => ({
    status: incoming.statusCode,
    retryAfter: incoming.headers['retry-after'],
    text: await text(incoming),
  }));
  let isClosed = false;
  const closed = new Promise((resolve) => outgoing.on('close', resolve).on('error', resolve));
  void closed.then(() => (isClosed = true));

  return {
    reply,
    /** Gives how many of the bytes went before the server closed the connection. */
    async send(bytes: number) {
      let sent = 0;
      while (sent < bytes && !isClosed) {
        const part = CHUNK.subarray(0, bytes - sent);
        await Promise.race([new Promise((resolve) => outgoing.write(part, resolve)), closed]);
        sent += part.length;
      }
      return sent;
    },
    abandon: () => outgoing.destroy(),
  };
}
