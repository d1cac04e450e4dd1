import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** The port of the proxy behind each connection, by that connection's own, for a server that must advertise it. */
export const PROXY_PORTS = new Map<number, number>();

/** A way to one of the tests' own servers that a test can cut. `url` is `target` by that way. */
export async function startLossyProxy(target: string) {
  const targetPort = Number(new URL(target).port);
  const sockets = new Set<Socket>();
  let isMute = false;
  let muteAt: string | undefined;

  const server = createServer((client) => {
    const upstream = connect(targetPort, '127.0.0.1');
    upstream.once('connect', () => {
      const { localPort } = upstream;
      PROXY_PORTS.set(localPort, port);
      upstream.once('close', () => PROXY_PORTS.delete(localPort));
    });
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        client.destroy();
        upstream.destroy();
      });
    }
    client.on('data', (bytes) => (isMute ||= muteAt !== undefined && bytes.includes(muteAt)));
    client.pipe(upstream);
    upstream.on('data', (bytes) => isMute || client.write(bytes));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const url = new URL(target);
  url.port = String(port);

  /** Ends every connection, and refuses new ones. */
  async function cut() {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of sockets) socket.destroy();
    await closed;
  }

  return {
    url: url.href,
    cut,
    close: cut,
    /** Requests still reach the server, but its replies are lost: at once, or from one with this text. */
    mute(text?: string) {
      isMute = text === undefined;
      muteAt = text;
    },
    async mend() {
      await cut();
      isMute = false;
      muteAt = undefined;
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };
}
