import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { refuseBadRequest } from './bad-request';
import { StartError } from './start-error';

export interface Listener {
  server: Server;
  /** Where this computer reaches the server, with the port that was really bound. */
  localUrl: string;
  /** Until this is called, requests wait. */
  answerWith(handler: RequestListener): void;
  /** Takes no more requests, and gives those under way some time to finish. */
  close(): Promise<void>;
}

/** Longer than the minute for which most proxies keep a connection, so that they close it first. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 20_000;
const SWEEP_MS = 50;

function explain(error: NodeJS.ErrnoException, host: string, port: number): string {
  switch (error.code) {
    case 'EADDRINUSE':
      return `Port ${port} is already in use on ${host}. Stop what uses it, or set PORT to another.`;
    case 'EACCES':
      return `This user may not listen on port ${port}. Set PORT to one above 1023.`;
    default:
      return `Cannot listen on ${host} (${error.code}). Set NIXIE_HOST to an address of this computer.`;
  }
}

export function hostInUrl(host: string): string {
  if (host === '0.0.0.0' || host === '::') return '127.0.0.1';
  return isIPv6(host) ? `[${host}]` : host;
}

async function drain(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), 'close');
  clearInterval(sweep);
  clearTimeout(deadline);
}

/** Takes the port before any slow work, so that a taken one is reported at once. */
export async function listen(host: string, port: number): Promise<Listener> {
  let handler: RequestListener | undefined;
  const early: Parameters<RequestListener>[] = [];
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (!server.listening) response.setHeader('connection', 'close');
    if (handler) handler(request, response);
    else early.push([request, response]);
  });
  server.on('clientError', refuseBadRequest);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new StartError(explain(error as NodeJS.ErrnoException, host, port));
  }

  return {
    server,
    localUrl: new URL(`http://${hostInUrl(host)}:${(server.address() as AddressInfo).port}`).origin,
    answerWith(ready) {
      handler = ready;
      for (const [request, response] of early.splice(0)) ready(request, response);
    },
    close: () => drain(server),
  };
}
