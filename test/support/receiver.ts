import { EventEmitter, once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';

export interface ReceivedRequest {
  /** When it began to arrive, in milliseconds since the epoch. */
  at: number;
  method: string;
  path: string;
  /** Names and values in turn, as they were on the wire. */
  rawHeaders: string[];
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** `hang` never answers; `drop` closes the connection once the request has been read; a function writes its own. */
export type Reply =
  | { status: number; headers?: OutgoingHttpHeaders; body?: string | Uint8Array }
  | 'hang'
  | 'drop'
  | ((response: ServerResponse) => void);
export type Handler = (request: ReceivedRequest) => Reply | Promise<Reply>;

export interface Receiver {
  url: string;
  requests: ReceivedRequest[];
  /** Sets how later requests are answered. Until then each gets a 200. */
  respond(handler: Handler): void;
  /** Resolves once that many requests have arrived in all. */
  waitFor(count: number): Promise<ReceivedRequest[]>;
  close(): Promise<void>;
}

/** A real HTTP server on loopback that keeps what it is sent. */
export async function startReceiver(): Promise<Receiver> {
  const requests: ReceivedRequest[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  let handler: Handler = () => ({ status: 200 });

  const server = createServer((incoming, outgoing) => {
    const at = Date.now();
    const chunks: Buffer[] = [];
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk));
    incoming.on('end', async () => {
      const { method = '', url: path = '', rawHeaders, headers } = incoming;
      const request = { at, method, path, rawHeaders, headers, body: Buffer.concat(chunks) };
      requests.push(request);
      arrivals.emit('request');
      const reply = await handler(request);
      if (reply === 'drop') incoming.socket.destroy();
      else if (typeof reply === 'function') reply(outgoing);
      else if (reply !== 'hang') outgoing.writeHead(reply.status, reply.headers).end(reply.body);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    respond(next) {
      handler = next;
    },
    async waitFor(count) {
      while (requests.length < count) await once(arrivals, 'request');
      return requests;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
