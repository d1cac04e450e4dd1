import { once } from 'node:events';
import { connect } from 'node:net';
import { readMessages } from './read-messages.js';
import { nowMs } from './usage';

const SILENCE_MS = 60_000;

export function encodePost(url: string, headers: Record<string, string>, body: string) {
  const { host, pathname } = new URL(url);
  const length = Buffer.byteLength(body);
  const all = { host, 'content-type': 'application/json', 'content-length': length, ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`POST ${pathname} HTTP/1.1\r\n${lines.join('')}\r\n${body}`);
}

/**
 * Sends each request once. Every connection waits for its reply before it sends the next. The clock
 * runs from the first request to the last reply.
 */
export async function sendAll(url: string, requests: Buffer[], connections: number) {
  const port = Number(new URL(url).port);
  const sockets = Array.from({ length: connections }, () => connect(port, '127.0.0.1'));
  await Promise.all(sockets.map((socket) => once(socket, 'connect')));
  const statuses: number[] = Array(requests.length);
  const waitsMs: number[] = [];
  let taken = 0;

  function keepSending(socket: (typeof sockets)[number]) {
    return new Promise<void>((resolve, reject) => {
      let mine: number;
      let sentAt: number;
      function sendNext() {
        if (taken === requests.length) return resolve();
        [mine, sentAt] = [taken, nowMs()];
        taken += 1;
        socket.write(requests[mine]);
      }
      readMessages(socket, (head: string) => {
        statuses[mine] = Number(head.split(' ', 2)[1]);
        waitsMs.push(nowMs() - sentAt);
        sendNext();
      });
      socket.on('error', reject).on('close', () => reject(new Error(`${url} hung up.`)));
      socket.setTimeout(SILENCE_MS, () => socket.destroy());
      sendNext();
    });
  }

  const startedAt = nowMs();
  await Promise.all(sockets.map(keepSending)).finally(() => sockets.forEach((s) => s.destroy()));
  const seconds = (nowMs() - startedAt) / 1000;
  waitsMs.sort((a, b) => a - b);
  return { statuses, seconds, p99Ms: waitsMs[Math.floor(waitsMs.length * 0.99)] };
}
