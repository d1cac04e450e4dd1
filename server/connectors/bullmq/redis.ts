import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { AbstractConnector, Redis, ReplyError, type ChainableCommander } from 'ioredis';
import { BrokerError, type Connection } from '../broker';
import { readEndpoint } from '../endpoint';
import { explainTls, readCa } from '../tls';

const DEFAULT_PORT = 6379;
const TIMEOUT_MS = 15_000;

/** One queue's keys, over an open connection. */
export interface RedisQueue {
  redis: Redis;
  prefix: string;
  name: string;
  /** Such as `bull:emails`. It is the `source` of the queue's jobs. */
  source: string;
  /** The key of a job, by its id, or of one of the queue's own structures. */
  key(suffix: string): string;
}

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
    return new BrokerError('configuration', 'What answers on this port is not Redis. Check the port.');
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

export function toRedisQueue(redis: Redis, { options }: Connection, name: string): RedisQueue {
  const { prefix = 'bull' } = options;
  const source = `${prefix}:${name}`;
  return { redis, prefix, name, source, key: (suffix) => `${source}:${suffix}` };
}

/** Redis has no list of queues, so a misspelt name would otherwise look like one that never fails. */
export async function requireQueue({ redis, name, prefix, key }: RedisQueue): Promise<void> {
  if ((await redis.exists(key('meta')).catch(explainRefusal)) > 0) return;
  // Bull has the same prefix and counts its ids in the same key, and has no `meta` or `events`.
  const isBull =
    (await redis.exists(key('id'), key('failed'))) > 0 && !(await redis.exists(key('events')));
  if (isBull) {
    const message = `The queue ${name} is one of Bull 4 or earlier, which Nixie does not support. It reads BullMQ’s queues.`;
    throw new BrokerError('configuration', message);
  }
  throw new BrokerError(
    'configuration',
    `Redis has no BullMQ queue named ${name} under the prefix ${prefix}. Check both, and the database number in the URL.`,
  );
}

/** The replies to several commands, or the first one's error. */
export async function runAll(commands: ChainableCommander): Promise<unknown[]> {
  const replies = (await commands.exec()) ?? [];
  return replies.map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
