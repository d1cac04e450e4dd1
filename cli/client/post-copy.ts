import { STATUS_CODES } from 'node:http';
import { Agent } from 'undici';
import { CommandError } from './exit';

export const MAX_REPLY_BYTES = 64 * 1024;

export interface Answer {
  status: number;
  statusText: string;
  headers: [string, string][];
  body: string;
  /** The body was too long, too slow or broke off. */
  cut: boolean;
  durationMs: number;
}

async function readStart(body: AsyncIterable<Buffer>): Promise<Pick<Answer, 'body' | 'cut'>> {
  const chunks: Buffer[] = [];
  let size = 0;
  let brokeOff = false;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) break;
    }
  } catch {
    // The status has arrived, and stands.
    brokeOff = true;
  }
  const start = Buffer.concat(chunks, Math.min(size, MAX_REPLY_BYTES));
  return { body: start.toString(), cut: brokeOff || size > MAX_REPLY_BYTES };
}

/** Posts once, with these headers and no others of Nixie's. A redirect is printed and never followed. */
export async function postCopy(
  { origin, pathname, search }: URL,
  { headers, body }: { headers: [string, string][]; body: Buffer },
  timeoutSeconds: number,
): Promise<Answer> {
  const agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  const startedAt = performance.now();
  try {
    const path = pathname + search;
    const reply = await agent.request({
      origin,
      path,
      method: 'POST',
      headers: headers.flat(),
      body,
      signal,
    });
    return {
      status: reply.statusCode,
      statusText: STATUS_CODES[reply.statusCode] ?? '',
      headers: Object.entries(reply.headers).flatMap(([name, values = []]) =>
        [values].flat().map((value): [string, string] => [name, value]),
      ),
      ...(await readStart(reply.body)),
      durationMs: Math.round(performance.now() - startedAt),
    };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = signal.aborted ? `within ${timeoutSeconds} s` : `(${message || code})`;
    throw new CommandError('incomplete', `No reply from ${origin} ${cause}.`);
  } finally {
    await agent.destroy();
  }
}
