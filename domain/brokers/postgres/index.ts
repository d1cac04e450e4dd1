import { requiredText, slugSchema } from '../../common/input';
import type { FieldError } from '../../common/replies';
import { decodeName } from '../../frameworks/route';
import type { BrokerAddress, BrokerKind, Place } from '../kind';
import { CA_CERTIFICATE } from '../tls';
import { readPostgresQuery, URL_PARAMETERS } from './url';

const IDENTIFIER = String.raw`("(?:[^"]|"")+"|[\p{L}_][\p{L}\d_$]*)`;
const TABLE_NAME = new RegExp(`^(?:${IDENTIFIER}\\.)?${IDENTIFIER}$`, 'u');

/** As in SQL: `table` or `schema.table`, each in double quotes where its case matters. */
function isTableName(name: string): boolean {
  return TABLE_NAME.test(name);
}

/** Whoever sets a collector may not have the server read its own files. */
function refuseQuery(query: URLSearchParams, hasCa: boolean): FieldError | null {
  const field = 'options.caCertificate';
  try {
    const { mode, files } = readPostgresQuery(query);
    if (files.cert ?? files.key) {
      return {
        field: 'url',
        message:
          'A collector has no client certificate. Leave out sslcert and sslkey, and give a password',
      };
    }
    if (files.ca && !hasCa) {
      return {
        field,
        message: 'Nixie does not read the file that sslrootcert names. Give its text here',
      };
    }
    return hasCa && mode === 'disable'
      ? { field, message: 'It is used only with TLS, which sslmode disables' }
      : null;
  } catch (error) {
    return { field: 'url', message: (error as Error).message };
  }
}

function refuse({ url, queue, options }: BrokerAddress): FieldError | null {
  const { searchParams, pathname } = new URL(url);
  const refusal = refuseQuery(searchParams, options.caCertificate !== undefined);
  if (refusal) return refusal;
  if (pathname.length < 2)
    return { field: 'url', message: 'End it with the database, as in /shop' };
  if (options.query !== undefined) return null;
  if (queue === '') return { field: 'queue', message: 'Name the table, or give a query' };
  if (isTableName(queue)) return null;
  return { field: 'queue', message: 'Write it as in SQL: table, schema.table or "Table"' };
}

/** Two queries may pick different rows of one table, so only equal ones are the same source. */
function locate({ url, queue, options }: BrokerAddress): Place {
  const [, schema = 'public', table = ''] = TABLE_NAME.exec(queue) ?? [];
  const folded = [schema, table].map((part) =>
    part.startsWith('"') ? part.slice(1, -1) : part.toLowerCase(),
  );
  const space = decodeName(new URL(url).pathname.slice(1));
  return { space, queue: options.query ?? folded.join('.') };
}

export const POSTGRES: BrokerKind & { replay: null } = {
  label: 'PostgreSQL table',
  summary: 'Your own table of failures. Replays go to any destination.',
  removes: false,
  collecting: 'Collecting removes nothing: Nixie only reads the table, and never writes to it.',
  ports: { 'postgres:': 5432, 'postgresql:': 5432 },
  urlParameters: URL_PARAMETERS,
  url: {
    label: 'Database URL',
    hint: 'Of the primary, not a replica.',
    example: 'postgres://db.example.com:5432/shop',
  },
  queue: {
    label: 'Table',
    hint: 'With the columns id and body, and perhaps type, message, attempts and failed_at.',
    example: 'public.dead_letters',
  },
  options: {
    query: {
      label: 'Query',
      hint: 'In place of the table, where its columns have other names.',
      example: 'SELECT id, data AS body, reason AS message, failed_at FROM failed_orders',
      schema: requiredText(10_000),
      multiline: true,
    },
    position: {
      label: 'Position column',
      hint: 'A number or a time that grows with each new row. A serial column is found by itself.',
      example: 'failed_at',
      schema: requiredText(63),
    },
    destination: {
      label: 'Destination',
      hint: 'Where to replay rows that name none.',
      schema: slugSchema,
    },
    caCertificate: CA_CERTIFICATE,
  },
  credentials: { username: { label: 'User name' }, password: { label: 'Password' } },
  refuse,
  locate,
  replay: null,
};
