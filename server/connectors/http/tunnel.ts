import type { Socket } from 'node:net';
import { Client } from 'undici';
import type { Category } from '@/domain/causes/category';
import type { Proxy } from '@/domain/destinations/proxy';
import { BrokerError } from '../broker';

const TIMEOUT_MS = 10_000;

/** The proxy gave no tunnel, so no byte of the request has left. */
export class ProxyError extends BrokerError {}

function explainStatus({ setting }: Proxy, status: number, authority: string): ProxyError {
  const isPassing = status >= 500 || status === 408 || status === 429;
  const category: Category = isPassing ? 'downstream_unavailable' : 'configuration';
  const what =
    status === 407 || status === 401
      ? 'wants a user name and password that it knows'
      : `${isPassing ? 'could not' : 'refused to'} connect to ${authority}`;
  return new ProxyError(category, `The proxy in ${setting} ${what} (${status})`);
}

/**
 * Plain HTTP is tunnelled too. Handed the request itself, a proxy may change its headers, and its
 * own 403 or 502 could not be told from the receiver's.
 */
export async function openTunnel(proxy: Proxy, authority: string): Promise<Socket> {
  const client = new Client(proxy.origin, {
    connectTimeout: TIMEOUT_MS,
    headersTimeout: TIMEOUT_MS,
  });
  const headers = { host: authority, 'proxy-authorization': proxy.authorization };
  try {
    const { statusCode, socket } = await client
      .connect({ path: authority, headers })
      .catch((error: NodeJS.ErrnoException) => {
        const message = `The proxy in ${proxy.setting} gave no answer (${error.code ?? error.name})`;
        throw new ProxyError('downstream_unavailable', message);
      });
    if (statusCode >= 200 && statusCode < 300) return socket as Socket;
    socket.on('error', () => undefined).destroy();
    throw explainStatus(proxy, statusCode, authority);
  } finally {
    void client.destroy();
  }
}
