import { readFileSync } from 'node:fs';
import postgres, { type Sql } from 'postgres';
import {
  readPostgresQuery,
  readSslMode,
  requireWholePassword,
  toSslOption,
} from '@/domain/brokers/postgres/url';
import { describeWrongName } from '@/domain/brokers/tls';
import type { Connection } from './database';
import { StoreError } from './store-error';

const APPLICATION_NAME = 'nixie';
const OLDEST_MAJOR = 15;
const CONNECT_TIMEOUT_SECONDS = 5;
const CLOSE_TIMEOUT_SECONDS = 5;

export interface ServerFacts {
  major: number;
  encoding: string;
}

export function checkServer({ major, encoding }: ServerFacts): void {
  if (major < OLDEST_MAJOR) {
    throw new StoreError(
      `DATABASE_URL names PostgreSQL ${major}, and Nixie needs ${OLDEST_MAJOR} or later.`,
    );
  }
  if (encoding !== 'UTF8') {
    throw new StoreError(`The database’s encoding is ${encoding}, and Nixie needs UTF8.`);
  }
}

function reasonOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error instanceof Error ? (describeWrongName(error) ?? error.message) : String(error);
}

function createClient(databaseUrl: string): Sql {
  try {
    requireWholePassword(databaseUrl);
    // `URL` cannot read one with several hosts, or with none.
    const [place = ''] = databaseUrl.split('?', 1);
    const query = readPostgresQuery(new URLSearchParams(databaseUrl.slice(place.length)));
    const mode = query.mode ?? readSslMode(process.env.PGSSLMODE || process.env.PGSSL);
    const paths = mode === 'disable' ? [] : Object.entries(query.files);
    const texts = paths.map(([name, path]) => [name, path && readFileSync(path, 'utf8')]);
    return postgres(`${place}?${query.rest}`, {
      ssl: toSslOption(mode, Object.fromEntries(texts)),
      // Named statements do not survive a pooler in transaction mode.
      prepare: false,
      // Such a pooler can also lose the answers to queries that are sent without waiting.
      max_pipeline: 1,
      // As on the embedded database, so that a query gives the same values on both.
      fetch_types: false,
      connect_timeout: query.connectTimeoutSeconds ?? CONNECT_TIMEOUT_SECONDS,
      // In seconds. The driver's own grows to 20, which Nixie would stay down for after a restart.
      backoff: () => 0.5 + Math.random() / 2,
      connection: { application_name: APPLICATION_NAME },
      onnotice: () => {},
    });
  } catch (error) {
    throw new StoreError(`DATABASE_URL cannot be used: ${reasonOf(error)}.`);
  }
}

async function readServerFacts(client: Sql): Promise<ServerFacts> {
  try {
    const [facts] = await client<[ServerFacts]>`
      SELECT current_setting('server_version_num')::int / 10000 AS major,
        current_setting('server_encoding') AS encoding`;
    return facts;
  } catch (error) {
    const { host, port } = client.options;
    throw new StoreError(
      `Cannot connect to PostgreSQL at ${host[0]}:${port[0]} (${reasonOf(error)}). Check DATABASE_URL.`,
    );
  }
}

export async function connectPostgres(databaseUrl: string): Promise<Connection> {
  const client = createClient(databaseUrl);
  try {
    checkServer(await readServerFacts(client));
  } catch (error) {
    await client.end({ timeout: 0 });
    throw error;
  }
  return { client, close: () => client.end({ timeout: CLOSE_TIMEOUT_SECONDS }) };
}
