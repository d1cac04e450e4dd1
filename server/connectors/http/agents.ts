import { Agent as HttpAgent, type AgentOptions, type ClientRequestArgs } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { isIP, isIPv6, type LookupFunction, type Socket } from 'node:net';
import { Agent, buildConnector } from 'undici';
import { findProxy } from '@/domain/destinations/proxy';
import { createNameCheck } from './lookup';
import { openTunnel } from './tunnel';

/** Every outgoing HTTP call gets its socket from an agent of this file, and so obeys the proxy settings. */
export interface Reach {
  /** From `createCheckedLookup`. Left out only where the address rules do not apply. */
  lookup?: LookupFunction;
  /** The only authorities to trust for the target, in PEM. */
  ca?: string;
}

type Target = Omit<buildConnector.Options, 'httpSocket'>;

/**
 * undici's `ProxyAgent` would keep only the last of a repeated header, and serves no library that
 * is built on `node:http`. So its parts are used: a client for CONNECT, and its connector.
 */
function createOpener({ lookup, ca }: Reach): (target: Target) => Promise<Socket> {
  const connect = buildConnector({ lookup, ca });
  const checkName = lookup && createNameCheck(lookup);

  return async (target) => {
    const { protocol, hostname } = target;
    const port = target.port || (protocol === 'https:' ? '443' : '80');
    const authority = `${isIPv6(hostname) ? `[${hostname}]` : hostname}:${port}`;
    const proxy = findProxy(process.env, new URL(`${protocol}//${authority}`));
    if (proxy && !isIP(hostname)) await checkName?.(hostname);
    const httpSocket = proxy ? await openTunnel(proxy, authority) : undefined;
    if (httpSocket && protocol === 'http:') return httpSocket;
    return new Promise((resolve, reject) => {
      connect({ ...target, httpSocket }, (error, socket) => {
        if (error === null) return resolve(socket);
        httpSocket?.destroy();
        reject(error);
      });
    });
  };
}

/** For undici's `request` and `fetch`. A proxy that gives no tunnel fails the call with a `ProxyError`. */
export function createDispatcher(
  reach: Reach,
  options: Omit<Agent.Options, 'connect'> = {},
): Agent {
  const open = createOpener(reach);
  return new Agent({
    ...options,
    connect(target, callback) {
      open(target).then(
        (socket) => callback(null, socket),
        (error: Error) => callback(error, null),
      );
    },
  });
}

/** The same for a library that is built on `node:http`. */
export function createNodeAgent(
  protocol: string,
  reach: Reach,
  options: AgentOptions = {},
): HttpAgent {
  const open = createOpener(reach);
  const agent = protocol === 'https:' ? new HttpsAgent(options) : new HttpAgent(options);
  return Object.assign(agent, {
    createConnection(
      { host, port }: ClientRequestArgs,
      callback: (error: Error | null, socket?: Socket) => void,
    ): void {
      const hostname = String(host);
      const bracketed = isIPv6(hostname) ? `[${hostname}]` : hostname;
      open({ protocol, hostname, host: bracketed, port: String(port) }).then(
        (socket) => callback(null, socket),
        callback,
      );
    },
  });
}
