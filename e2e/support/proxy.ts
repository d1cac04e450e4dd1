import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A reverse proxy on a loopback port. Like nginx with its defaults, it rewrites `Host`. */
export async function startProxy() {
  let target: URL;
  const server = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, host: target.host };
    const passed = request(target, { method, path, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(passed.on('error', () => outgoing.destroy()));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    passTo(url: string) {
      target = new URL(url);
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
