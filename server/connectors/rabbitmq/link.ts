import { connect, type Channel, type ChannelModel, type SocketOptions } from 'amqplib';
import { BrokerError, type Connection } from '../broker';
import { withinMs } from '../broker-failure';
import { explainTls, readCa } from '../tls';

const CONNECT_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 2000;
const HEARTBEAT_SECONDS = 10;
export const ACCESS_REFUSED = 403;
export const NOT_FOUND = 404;
export const RESOURCE_LOCKED = 405;
export const PRECONDITION_FAILED = 406;

export const STREAM_REFUSAL =
  'This is a stream, from which messages cannot be taken one by one or removed. Bind a classic or quorum queue to the dead letter exchange, and collect from that.';

/** What the client makes of another protocol's bytes. */
const NOT_AMQP = /^(Frame size \d+ exceeds|Invalid frame|Unknown frame type)/;
const WRONG_PORT =
  'What answers on this port is not RabbitMQ’s AMQP, which is usually on 5672. Check the port.';

/** The call that was refused hears of it, and may go on in another way on a new channel. */
export function isLocked(error: unknown): boolean {
  return (error as { code?: unknown }).code === RESOURCE_LOCKED;
}

/** One AMQP connection, which is never mended: its owner opens another. */
export interface Link {
  model: ChannelModel;
  /** Why the connection or a watched channel has ended, once one has. */
  readonly fault: Error | null;
  watch<Opened extends Channel>(channel: Opened): Opened;
  close(): Promise<void>;
}

/** Puts the broker's refusals in words that say what to mend. */
export function explain(thrown: unknown): unknown {
  if (!(thrown instanceof Error) || thrown instanceof BrokerError) return thrown;
  const code = 'code' in thrown ? thrown.code : null;
  const said = /with message "(?:[A-Z_]+ - )?(.*)"$/s.exec(thrown.message)?.[1] ?? thrown.message;
  if (/^Handshake terminated by server: 403/.test(thrown.message)) {
    return new BrokerError('authentication', 'RabbitMQ refused the user name or password');
  }
  if (/Expected ConnectionOpenOk|NOT[-_]ALLOWED/.test(thrown.message)) {
    const message = 'RabbitMQ has no such virtual host, or this user may not use it';
    return new BrokerError('configuration', message);
  }
  if (/not supported by stream queues/.test(said))
    return new BrokerError('configuration', STREAM_REFUSAL);
  if (code === ACCESS_REFUSED) return new BrokerError('authentication', `RabbitMQ says: ${said}`);
  return code === NOT_FOUND ? new BrokerError('configuration', `RabbitMQ says: ${said}`) : thrown;
}

/** With no credentials, the client logs in as RabbitMQ's default user. */
export async function openLink(connection: Connection, name: string): Promise<Link> {
  const { protocol, hostname, port, pathname } = new URL(connection.url);
  const { username, password } = connection.credentials;
  const socket = new AbortController();
  const options: SocketOptions & { signal: AbortSignal } = {
    lookup: connection.lookup,
    ca: readCa(connection),
    signal: socket.signal,
    timeout: CONNECT_TIMEOUT_MS,
    noDelay: true,
    clientProperties: { connection_name: name },
  };
  const address = {
    protocol: protocol.slice(0, -1),
    hostname: hostname.replaceAll(/^\[|\]$/g, ''),
    port: port ? Number(port) : undefined,
    vhost: pathname.slice(1),
    username,
    password,
    heartbeat: HEARTBEAT_SECONDS,
  };
  const model = await connect(address, options).catch((error: unknown) => {
    if (error instanceof Error && NOT_AMQP.test(error.message))
      throw new BrokerError('configuration', WRONG_PORT);
    if (protocol === 'amqp:' && /Socket closed abruptly|ECONNRESET/.test(String(error))) {
      const message =
        'The server closed the connection at once. Check that this is its AMQP port, usually 5672. If this port speaks TLS, start the URL with amqps://';
      throw new BrokerError('downstream_unavailable', message);
    }
    throw explain(explainTls(error));
  });

  let fault: Error | null = null;
  const note = (error?: Error): void => {
    fault ??= error ?? new Error('RabbitMQ closed the connection');
  };
  model.on('error', note).on('close', note);

  return {
    model,
    get fault() {
      return fault;
    },
    watch(channel) {
      channel.on('error', (error: Error) => isLocked(error) || note(error));
      return channel;
    },
    async close() {
      // A peer that has gone quiet never answers the close, and the client would wait for it.
      await withinMs(CLOSE_TIMEOUT_MS, model.close()).catch(() => undefined);
      socket.abort();
    },
  };
}

/** A share of a connection: the channels that it watches. Their faults and their closing are its own. */
export function branchLink(trunk: Link): Link {
  const channels: Channel[] = [];
  let fault: Error | null = null;
  return {
    model: trunk.model,
    get fault() {
      return fault ?? trunk.fault;
    },
    watch(channel) {
      channels.push(channel.on('error', (error: Error) => isLocked(error) || (fault ??= error)));
      return channel;
    },
    async close() {
      const closing = channels.splice(0).map(async (channel) => channel.close());
      await withinMs(CLOSE_TIMEOUT_MS, Promise.allSettled(closing)).catch(() => undefined);
    },
  };
}
