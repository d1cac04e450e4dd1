import dns from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { connect, type AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';

/** Sets variables of the environment until the test ends. */
export function stubEnvironment(values: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Until the test ends, the checked lookup knows only these names, and asks no resolver. */
export function stubNames(addresses: Record<string, string> = {}) {
  const spy = vi.spyOn(dns, 'lookup').mockImplementation((async (name: string) => {
    if (addresses[name]) return [{ address: addresses[name], family: 4 }];
    throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${name}`), { code: 'ENOTFOUND' });
  }) as never);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

/**
 * A proxy on loopback for one test. Whatever host it is asked for, it connects to that port of
 * 127.0.0.1, or to `port`. With a `status` other than 200, it answers with that and connects to nothing.
 * With 0 it never answers.
 */
export async function startForwardProxy({ status = 200, port = 0 } = {}) {
  const tunnels: { authority: string; authorization?: string }[] = [];
  const sockets = new Set<{ destroy(): void }>();
  const server = createServer().on('connect', ({ url, headers }, client) => {
    tunnels.push({ authority: url, authorization: headers['proxy-authorization'] });
    sockets.add(client.on('error', () => {}));
    if (status === 0) return;
    if (status !== 200) return void client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    const target = connect(port || Number(url.split(':').at(-1)), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      client.pipe(target).pipe(client);
    });
    sockets.add(target.on('error', () => client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, tunnels };
}
