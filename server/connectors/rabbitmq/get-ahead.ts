import type { Socket } from 'node:net';
import type { Channel, GetMessage } from 'amqplib';

/** What amqplib's channel has beyond its types, which is why its version is pinned. */
interface Calls {
  connection: { stream: Socket };
  /** Those that it sends one by one, each when the one before has had its reply. */
  pending: { method: number; fields: object }[];
  sendImmediately(method: number, fields: object): boolean;
}

const ALREADY_SENT = -1;

/** amqplib would make a system call for each frame that it was given in this turn of the event loop. */
function writeTogether(socket: Socket): void {
  socket.cork();
  process.nextTick(() => setImmediate(() => socket.uncork()));
}

/**
 * Gives a `get` that leaves at once, though earlier ones have had no reply. RabbitMQ answers a channel's
 * calls in order, so the messages keep theirs. No other call may be waiting on the channel meanwhile.
 */
export function getAhead(channel: Channel, queue: string): () => Promise<GetMessage | false> {
  const calls = channel as unknown as Calls;
  const send = calls.sendImmediately.bind(calls);
  calls.sendImmediately = (method, fields) => method === ALREADY_SENT || send(method, fields);

  return async () => {
    const waitingCount = calls.pending.length;
    const reply = channel.get(queue, { noAck: false });
    const call = calls.pending[waitingCount];
    if (call) {
      send(call.method, call.fields);
      call.method = ALREADY_SENT;
      writeTogether(calls.connection.stream);
    }
    return reply;
  };
}
