import { once } from 'node:events';
import { createServer } from 'node:net';
import { readMessages } from './read-messages.js';

const OK = Buffer.from('HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n');
const BAD = Buffer.from('HTTP/1.1 400 Bad Request\r\ncontent-length: 0\r\n\r\n');
const GIVE_UP_AFTER_MS = 30_000;

let ids = new Set();
let times = [];
let onReceipt;

export async function listen(bodyBytes) {
  const server = createServer((socket) => {
    // Contestants are killed once they have been measured.
    socket.on('error', () => {});
    readMessages(socket, (head, length) => {
      const id = /\r\nwebhook-id: *(\S+)/i.exec(head)?.[1];
      const isWhole = id !== undefined && length === bodyBytes;
      socket.write(isWhole ? OK : BAD);
      if (!isWhole) return;
      // A copy, since a slice would keep the whole request in memory.
      ids.add(Buffer.from(id, 'latin1').toString('latin1'));
      times.push(Number(process.hrtime.bigint()) / 1e6);
      onReceipt?.();
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Ends when that many different events have come, or when they have stopped coming. */
export async function waitFor(count) {
  let watch;
  await new Promise((resolve) => {
    let seen = ids.size;
    watch = setInterval(() => {
      if (ids.size === seen) resolve();
      seen = ids.size;
    }, GIVE_UP_AFTER_MS);
    onReceipt = () => ids.size >= count && resolve();
    onReceipt();
  });
  clearInterval(watch);
}

/** Tells what has come, and forgets it. */
export function take(expected) {
  const tally = { lost: expected - ids.size, repeated: times.length - ids.size, times };
  ids = new Set();
  times = [];
  return tally;
}
