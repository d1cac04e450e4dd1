const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;
type SslMode = (typeof SSL_MODES)[number];

/** As JDBC and node-postgres spell them. */
const OTHER_SPELLINGS = new Map<string, SslMode>([
  ['true', 'verify-full'],
  ['false', 'disable'],
  ['no-verify', 'require'],
]);

const FILES = ['sslrootcert', 'sslcert', 'sslkey'];
const TLS = ['sslmode', 'ssl', 'gssencmode', ...FILES];
/** Hosts add these for other clients, which a server would take for settings that it lacks. */
const FOR_OTHERS = [
  'pgbouncer',
  'supa',
  'workaround',
  'uselibpqcompat',
  'connection_limit',
  'pool_timeout',
  'socket_timeout',
  'statement_cache_size',
  'schema',
  'keepalives',
  'keepalives_idle',
  'keepalives_interval',
  'keepalives_count',
];
/** The driver reads these from a URL, or hands them to the server. None names a host, a user or a file. */
const FOR_DRIVER = [
  'channel_binding',
  'require_auth',
  'sslnegotiation',
  'target_session_attrs',
  'options',
  'application_name',
];
export const URL_PARAMETERS = [...TLS, ...FOR_DRIVER, 'connect_timeout', ...FOR_OTHERS];

export interface PostgresQuery {
  /** Undefined where the URL names none. */
  mode: SslMode | undefined;
  /** The paths that it names. Whether they may be read is for the caller to say. */
  files: { ca?: string; cert?: string; key?: string };
  connectTimeoutSeconds: number | undefined;
  /** What is left for the driver. */
  rest: URLSearchParams;
}

type TlsOptions = PostgresQuery['files'] & {
  rejectUnauthorized?: boolean;
  checkServerIdentity?: () => undefined;
};

export function readSslMode(written: string | undefined): SslMode | undefined {
  if (!written) return undefined;
  const mode = SSL_MODES.find((one) => one === written) ?? OTHER_SPELLINGS.get(written);
  if (mode) return mode;
  throw new Error(`sslmode must be one of: ${SSL_MODES.join(', ')}`);
}

function requireOneOf(name: string, value: string | undefined, choices: string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new Error(`${name} must be one of: ${choices.join(', ')}`);
}

/** A / or ? in a password ends the host early. Part of the password is then looked up, and shown, as the host. */
export function requireWholePassword(url: string): void {
  const [place = ''] = url.split('?', 1);
  const path = place.split('/').slice(3);
  const strays = [...new URLSearchParams(url.slice(place.length))].filter(
    ([name]) => ![...URL_PARAMETERS, 'host', 'user', 'password', 'dbname'].includes(name),
  );
  if (![...path, ...strays].join().includes('@')) return;
  throw new Error(
    'it has an @ after its host. Percent-encode the password, with %40 for @, %2F for /, %3F for ? and %23 for #',
  );
}

/** The one reading of a URL's query, for `DATABASE_URL` and for collectors. As in libpq, the last of a name counts. No error quotes it. */
export function readPostgresQuery(query: URLSearchParams): PostgresQuery {
  const given: Record<string, string | undefined> = Object.fromEntries(query);
  requireOneOf('gssencmode', given.gssencmode, ['disable', 'prefer']);
  requireOneOf('channel_binding', given.channel_binding, ['disable', 'prefer', 'require']);
  requireOneOf('sslnegotiation', given.sslnegotiation, ['postgres', 'direct']);
  // Prisma's. To ignore another would be to use the wrong tables.
  if ((given.schema ?? 'public') !== 'public')
    throw new Error('schema must be public, or left out');
  if (!/^\d{1,6}$/.test(given.connect_timeout ?? '0')) {
    throw new Error('connect_timeout must be a number of seconds');
  }
  const mode = readSslMode(given.sslmode || given.ssl);
  const trustsSystem = given.sslrootcert === 'system';
  const rest = new URLSearchParams(Object.fromEntries(query));
  for (const name of [...TLS, 'connect_timeout', ...FOR_OTHERS]) rest.delete(name);
  return {
    mode: trustsSystem ? 'verify-full' : mode,
    files: {
      ca: (!trustsSystem && given.sslrootcert) || undefined,
      cert: given.sslcert || undefined,
      key: given.sslkey || undefined,
    },
    connectTimeoutSeconds: Number(given.connect_timeout) || undefined,
    rest,
  };
}

/** The driver's `ssl`, given the certificates' texts. An authority that is given is always checked. */
export function toSslOption(
  mode: SslMode = 'prefer',
  texts: PostgresQuery['files'] = {},
): false | 'prefer' | TlsOptions {
  if (mode === 'disable') return false;
  // A public authority signs for anyone, so without one of its own `verify-ca` checks the name too.
  if (mode === 'verify-full' || (mode === 'verify-ca' && !texts.ca)) return { ...texts };
  if (texts.ca) return { ...texts, checkServerIdentity: () => undefined };
  return mode === 'require' || texts.cert ? { ...texts, rejectUnauthorized: false } : 'prefer';
}
