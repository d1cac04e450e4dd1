import { once } from 'node:events';
import { connect } from 'node:net';
import { unescape } from 'node:querystring';
import postgres, { type Sql, type TransactionSql } from 'postgres';
import { readPostgresQuery, toSslOption } from '@/domain/brokers/postgres/url';
import { BrokerError, type Connection } from '../broker';
import { readEndpoint } from '../endpoint';
import { explainTls, readCa } from '../tls';

const DEFAULT_PORT = 5432;
const TIMEOUT_SECONDS = 15;
/** The driver's codes for a server that does not give what the URL asks for. */
const UNMET = /^(SSL_NOT_SUPPORTED|CHANNEL_BINDING_REQUIRED)$/;

export type Query = <Row extends object>(
  text: string,
  parameters?: (string | number)[],
) => Promise<postgres.RowList<Row[]>>;

/** All that names a server or a user is given, so that Nixie's own `PG…` settings and `.pgpass` are not. */
export function createClient({ url, options, credentials, lookup }: Connection): Sql {
  const address = new URL(url);
  const { host, port } = readEndpoint(address, DEFAULT_PORT);
  const { username = 'postgres', password = '' } = credentials;
  const { mode, rest } = readPostgresQuery(address.searchParams);

  async function openSocket(): Promise<postgres.SocketLike> {
    const socket = connect({ host, port, lookup, noDelay: true });
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    try {
      await once(socket, 'connect', { signal });
      // The driver's type for a socket does not allow for the overloads of `end`.
      return socket as postgres.SocketLike;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  return postgres(`postgres://?${rest}`, {
    host: host.includes(':') ? `[${host}]` : host,
    port,
    socket: openSocket,
    database: unescape(address.pathname.slice(1)),
    username,
    password: () => password,
    ssl: toSslOption(mode, { ca: readCa({ options }) }),
    max: 1,
    // These two let it work through a pooler in transaction mode.
    prepare: false,
    max_pipeline: 1,
    fetch_types: false,
    connect_timeout: TIMEOUT_SECONDS,
    query_timeout: TIMEOUT_SECONDS + 5,
    connection: { application_name: 'nixie collector' },
    onnotice: () => {},
  });
}

function explainRefusal(error: unknown): never {
  if (error instanceof Error && 'code' in error && UNMET.test(String(error.code))) {
    throw new BrokerError('configuration', error.message);
  }
  if (!(error instanceof postgres.PostgresError)) throw explainTls(error);
  const isDenied = /^(28|42501)/.test(error.code);
  const isPassing = /^(08|40|53|55|57)/.test(error.code);
  const otherwise = isPassing ? 'downstream_unavailable' : 'configuration';
  const message = `PostgreSQL answered: ${error.message}`;
  throw new BrokerError(isDenied ? 'authentication' : otherwise, message);
}

/**
 * The only way to the database. The server refuses every write in such a transaction, and each
 * statement goes alone, so a query's text cannot end the transaction and go on outside it.
 */
export async function readOnly<Result>(
  client: Sql,
  read: (query: Query) => Promise<Result>,
): Promise<Result> {
  async function run(tx: TransactionSql): Promise<{ result: Result }> {
    await tx.unsafe(`SET LOCAL statement_timeout = '${TIMEOUT_SECONDS}s'`);
    return {
      result: await read((text, values = []) => tx.unsafe(text, values, { simple: false })),
    };
  }
  // Each statement must see what has committed since the one before it.
  const mode = 'isolation level read committed read only';
  const { result } = await client.begin(mode, run).catch(explainRefusal);
  return result;
}
