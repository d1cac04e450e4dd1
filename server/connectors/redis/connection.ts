import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { AbstractConnector, Redis, ReplyError, type ChainableCommander } from 'ioredis';
import { BrokerError, type Connection } from '../broker';
import { readEndpoint } from '../endpoint';
import { explainTls, readCa } from '../tls';

const DEFAULT_PORT = 6379;
const TIMEOUT_MS = 15_000;

/** Throws a refusal with its category, and any other error as it is. */
export function explainRefusal(error: Error): never {
  if (!(error instanceof ReplyError)) throw error;
  const { message } = error as Error;
  const isDenied = /^(NOAUTH|WRONGPASS|NOPERM|ERR AUTH|ERR invalid password)/.test(message);
  const isPassing = /^(LOADING|BUSY|OOM|READONLY|MASTERDOWN|MISCONF|ERR max number)/.test(message);
  const otherwise = isPassing ? 'downstream_unavailable' : 'configuration';
  throw new BrokerError(isDenied ? 'authentication' : otherwise, `Redis answered ${message}`);
}

/** For a port that took the connection, and then gave no reply of Redis's. */
function explainStranger(error: Error): Error {
  if (error instanceof ReplyError || error instanceof BrokerError) return error;
  if (error.name === 'ParserError')
    return new BrokerError(
      'configuration',
      'What answers on this port is not Redis. Check the port.',
    );
  const message =
    'The port took the connection, and did not answer as Redis does. It may not be Redis, or it may need rediss:// for TLS.';
  return new BrokerError('downstream_unavailable', message);
}

/** It never reconnects or repeats a command by itself: a repeat could retry a job twice. */
export async function connectRedis({
  url,
  options,
  credentials,
  lookup,
}: Connection): Promise<Redis> {
  const address = new URL(url);
  const target = { ...readEndpoint(address, DEFAULT_PORT), lookup };
  const tls = address.protocol === 'rediss:' ? { ca: readCa({ options }) } : undefined;
  const servername = isIP(target.host) ? undefined : target.host;

  let isConnected = false;

  // The client's own connector takes no `lookup`.
  class CheckedConnector extends AbstractConnector {
    constructor() {
      super(0);
    }
    override async connect(): Promise<Socket> {
      const socket = tls ? connectSecurely({ ...target, ...tls, servername }) : connect(target);
      this.stream = socket;
      socket.once(tls ? 'secureConnect' : 'connect', () => (isConnected = true));
      socket.once('error', (error) => (this.firstError = error));
      return socket;
    }
  }

  const redis = new Redis({
    Connector: CheckedConnector,
    tls,
    username: credentials.username,
    password: credentials.password,
    protocol: 2,
    lazyConnect: true,
    retryStrategy: null,
    enableOfflineQueue: false,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  // `connect` itself says only that the connection is closed.
  let cause: Error | undefined;
  redis.on('error', (error: Error) => (cause ??= error));
  try {
    await redis.connect();
    const database = Number(address.pathname.slice(1));
    if (database > 0) await redis.select(database);
    return redis;
  } catch (error) {
    redis.disconnect();
    const explained = explainTls(cause ?? (error as Error));
    return explainRefusal(isConnected ? explainStranger(explained) : explained);
  }
}

/** The replies to several commands, or the first one's error. */
export async function runAll(commands: ChainableCommander): Promise<unknown[]> {
  const replies = (await commands.exec()) ?? [];
  return replies.map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
