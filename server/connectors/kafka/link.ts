import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { BrokerError } from '../broker';
import { explainTls } from '../tls';
import { WireReader, WireWriter } from './wire';

const CLIENT_ID = 'nixie';
const API_VERSIONS = 18;
export const REQUEST_TIMEOUT_MS = 10_000;
const GREETING_TIMEOUT_MS = 5000;
/** Above what a broker takes by default in one request, and so in one batch. */
const MAX_REPLY_BYTES = 128 * 1024 * 1024;

export interface Request {
  key: number;
  version: number;
  isFlexible?: boolean;
  timeoutMs?: number;
  write(body: WireWriter): unknown;
}

/** One connection to one broker, which is never mended: its owner opens another. */
export interface Link {
  /** False once it has ended or is retired. */
  readonly isOpen: boolean;
  /** The latest version in this range that the broker has. Throws if it has none. */
  chooseVersion(key: number, least: number, most?: number): number;
  ask(request: Request): Promise<WireReader>;
  /** It takes no more requests, and ends when those that it has are answered. */
  retire(): void;
}

interface Waiting {
  id: number;
  timer: NodeJS.Timeout;
  resolve: (reply: Buffer) => void;
  reject: (error: Error) => void;
}

/** Gives each reply whole, without its length. A length that no reply has gives null. */
export function splitFrames(socket: Socket, take: (frame: Buffer | null) => void): void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = 4;
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let rest = Buffer.concat(chunks);
    for (needed = 4; rest.length >= needed; needed = 4) {
      needed += rest.readUInt32BE();
      if (needed < 8 || needed > MAX_REPLY_BYTES) return take(null);
      if (rest.length < needed) break;
      take(rest.subarray(4, needed));
      rest = rest.subarray(needed);
    }
    chunks = [rest];
    held = rest.length;
  });
}

function writeRequest(request: Request, id: number): Buffer {
  const head = new WireWriter().int16(request.key).int16(request.version).int32(id);
  const body = new WireWriter(request.isFlexible).raw(head.string(CLIENT_ID).toBuffer()).noTags();
  request.write(body);
  return new WireWriter().bytes(body.toBuffer()).toBuffer();
}

/** Learns the broker's versions over a socket that may still be connecting. `name` is its address. */
export async function openLink(socket: Socket, name: string): Promise<Link> {
  const waiting: Waiting[] = [];
  const versions = new Map<number, { least: number; most: number }>();
  let fault: Error | null = null;
  let isRetired = false;
  let lastId = 0;

  function end(error: Error): void {
    fault ??= error;
    socket.destroy();
    for (const { timer, reject } of waiting.splice(0)) {
      clearTimeout(timer);
      reject(fault);
    }
  }

  function describeClosing(): Error {
    // A broker says no more than this to a client that has the wrong protocol for its port.
    const hint = [
      '',
      ' The port may need kafkas://, or a client certificate.',
      ' The port may need SASL.',
    ][lastId];
    return new Error(`${name} closed the connection.${hint ?? ''}`);
  }

  function describeError(error: NodeJS.ErrnoException): Error {
    // A close comes as a reset when the broker had not read all that was sent.
    if (error.code !== 'ECONNRESET') return explainTls(error);
    return socket instanceof TLSSocket && !socket.authorized
      ? new Error(`${name} closed the connection before TLS began. The port may need kafka://.`)
      : describeClosing();
  }

  socket.on('error', (error) => end(describeError(error)));
  socket.on('close', () => end(describeClosing()));
  splitFrames(socket, (frame) => {
    // A broker answers in the order in which it was asked.
    const [first] = waiting;
    if (!frame || !first || frame.readInt32BE() !== first.id) {
      const message = `${name} does not answer as Kafka does. Check the port, and whether it needs kafkas://.`;
      return end(
        versions.size > 0 ? new Error(message) : new BrokerError('configuration', message),
      );
    }
    waiting.shift();
    clearTimeout(first.timer);
    first.resolve(frame.subarray(4));
    if (isRetired && waiting.length === 0) socket.destroy();
  });

  async function ask(request: Request): Promise<WireReader> {
    if (fault) throw fault;
    const { timeoutMs = REQUEST_TIMEOUT_MS, isFlexible } = request;
    const id = (lastId = (lastId + 1) | 0);
    const bytes = writeRequest(request, id);
    const frame = await new Promise<Buffer>((resolve, reject) => {
      const late = (): void => end(new Error(`No answer from ${name} within ${timeoutMs}ms`));
      waiting.push({ id, timer: setTimeout(late, timeoutMs), resolve, reject });
      socket.write(bytes);
    });
    const reply = new WireReader(frame, isFlexible);
    reply.skipTags();
    return reply;
  }

  const greeting = { key: API_VERSIONS, version: 0, timeoutMs: GREETING_TIMEOUT_MS };
  const reply = await ask({ ...greeting, write: () => {} });
  reply.int16();
  reply.array(() => versions.set(reply.int16(), { least: reply.int16(), most: reply.int16() }));

  return {
    get isOpen() {
      return fault === null && !isRetired;
    },
    chooseVersion(key, least, most = least) {
      const theirs = versions.get(key);
      const version = Math.min(most, theirs?.most ?? -1);
      if (theirs && version >= Math.max(least, theirs.least)) return version;
      const message = `${name} lacks version ${least} of request ${key}. Nixie needs a broker that speaks the protocol of Kafka 2.1.`;
      throw new BrokerError('configuration', message);
    },
    ask,
    retire() {
      isRetired = true;
      if (waiting.length === 0) socket.destroy();
    },
  };
}
