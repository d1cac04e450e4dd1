import { isIP } from 'node:net';
import { resolve } from 'node:path';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { keySchema } from '@/domain/audit/evidence';
import { readProxy } from '@/domain/destinations/proxy';
import { readSignInSettings, type SignInSettings } from './sign-in-settings';
import { StartError } from './start-error';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

export interface Settings extends SignInSettings {
  port: number;
  host: string;
  /** Without it, the address is made from the host and the port that was bound. */
  url?: string;
  databaseUrl?: string;
  dataDir: string;
  secret?: string;
  previousSecret?: string;
  audit: { key?: string; trustedKeys: string[] };
  allowHosts: string[] | null;
  logLevel: (typeof LOG_LEVELS)[number];
  admin: { email?: string; password?: string };
}

type Environment = Record<string, string | undefined>;

const MIN_SECRET_LENGTH = 16;

export const SETTINGS_HELP = `
Settings, from the environment:
  PORT                  port to listen on; 0 takes any free one (3000)
  NIXIE_HOST            address to listen on (127.0.0.1)
  NIXIE_URL             address that people open, if it differs from those two
  DATABASE_URL          PostgreSQL 15 or later (else the embedded database)
  NIXIE_DATA_DIR        holds the embedded database and the secret (.nixie)
  NIXIE_SECRET          encrypts credentials and sessions (else generated)
  NIXIE_PREVIOUS_SECRET the old one, until \`nixie admin rotate-secret\` has run
  NIXIE_AUDIT_KEY       signs the audit trail (else a key made from the secret)
  NIXIE_AUDIT_TRUSTED_KEYS
                        the public keys that signed it earlier, with commas
  NIXIE_ALLOW_HOSTS     the only hosts to connect to, with commas (else any)
  HTTPS_PROXY, HTTP_PROXY, NO_PROXY
                        the proxies for outgoing calls, and the hosts without one
  NIXIE_LOG_LEVEL       debug, info, warn or error (info)
  NIXIE_ADMIN_EMAIL     with NIXIE_ADMIN_PASSWORD, makes the first admin
                        (else a one-time link is printed)`;

function isOrigin(value: string): boolean {
  if (!URL.canParse(value)) return false;
  const { protocol, origin, href } = new URL(value);
  return /^https?:$/.test(protocol) && href === `${origin}/`;
}

function isHost(value: string): boolean {
  return isIP(value) !== 0 || z.hostname().safeParse(value).success;
}

/** A host or `*.domain`, either with a port or without, or a CIDR range. */
function isAllowEntry(entry: string): boolean {
  if (ipaddr.isValidCIDR(entry) || isIP(entry)) return true;
  return isHost(entry.replace(/^\*\.|:\d{1,5}$/g, '').replace(/^\[(.*)\]$/, '$1'));
}

function splitList(value: string): string[] {
  return value
    .split(',')
    .map((entry) => entry.trim().toLowerCase())
    .filter(Boolean);
}

// No message repeats its value: several of these are secrets.
const environmentSchema = z.object({
  PORT: z
    .string()
    .refine((port) => /^\d+$/.test(port) && Number(port) <= 65535, 'be a number from 0 to 65535')
    .transform(Number)
    .default(3000),
  NIXIE_HOST: z
    .string()
    .refine(isHost, 'be an IP address or a host name, such as 0.0.0.0')
    .default('127.0.0.1'),
  NIXIE_URL: z
    .string()
    .refine(isOrigin, 'be an http or https address with no path, such as https://nixie.example.com')
    .transform((url) => new URL(url).origin)
    .optional(),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'look like postgres://user:password@host:5432/database')
    .optional(),
  NIXIE_DATA_DIR: z.string().default('.nixie'),
  NIXIE_SECRET: z
    .string()
    .min(MIN_SECRET_LENGTH, `have at least ${MIN_SECRET_LENGTH} characters`)
    .optional(),
  NIXIE_PREVIOUS_SECRET: z.string().optional(),
  NIXIE_AUDIT_KEY: keySchema.optional(),
  NIXIE_AUDIT_TRUSTED_KEYS: z
    .string()
    .transform(splitList)
    .refine(
      (keys) => keys.every((key) => keySchema.safeParse(key).success),
      'list public keys of 64 hexadecimal digits, with commas between them',
    )
    .default([]),
  NIXIE_ALLOW_HOSTS: z
    .string()
    .transform(splitList)
    .refine(
      (hosts) => hosts.length > 0 && hosts.every(isAllowEntry),
      'list hosts or ranges with commas between them, such as *.example.com,10.0.0.0/8',
    )
    .optional(),
  NIXIE_LOG_LEVEL: z.enum(LOG_LEVELS, 'be debug, info, warn or error').default('info'),
  NIXIE_ADMIN_EMAIL: z.string().optional(),
  NIXIE_ADMIN_PASSWORD: z.string().optional(),
});

function checkProxies(environment: Environment): void {
  try {
    for (const protocol of ['https:', 'http:']) readProxy(environment, protocol);
  } catch (error) {
    throw new StartError((error as Error).message);
  }
}

export function readSettings(environment: Environment): Settings {
  checkProxies(environment);
  // Compose files and the like pass an empty value for one that is not set.
  const given = Object.entries(environment).filter(([, value]) => value);
  const { data, error } = environmentSchema.safeParse(Object.fromEntries(given));
  if (error) {
    const faults = error.issues.map(({ path, message }) => `${String(path[0])} must ${message}.`);
    throw new StartError(faults.join(' '));
  }
  if (Boolean(data.NIXIE_ADMIN_EMAIL) !== Boolean(data.NIXIE_ADMIN_PASSWORD)) {
    throw new StartError('Set both NIXIE_ADMIN_EMAIL and NIXIE_ADMIN_PASSWORD, or neither.');
  }
  const { NIXIE_PREVIOUS_SECRET: previousSecret } = data;
  if (previousSecret && (data.NIXIE_SECRET ?? previousSecret) === previousSecret) {
    throw new StartError('NIXIE_PREVIOUS_SECRET needs a new, different NIXIE_SECRET beside it.');
  }
  return {
    port: data.PORT,
    host: data.NIXIE_HOST,
    url: data.NIXIE_URL,
    databaseUrl: data.DATABASE_URL,
    dataDir: resolve(data.NIXIE_DATA_DIR),
    secret: data.NIXIE_SECRET,
    previousSecret,
    ...readSignInSettings(Object.fromEntries(given), data.NIXIE_ALLOW_HOSTS ?? null),
    audit: { key: data.NIXIE_AUDIT_KEY, trustedKeys: data.NIXIE_AUDIT_TRUSTED_KEYS },
    allowHosts: data.NIXIE_ALLOW_HOSTS ?? null,
    logLevel: data.NIXIE_LOG_LEVEL,
    admin: { email: data.NIXIE_ADMIN_EMAIL, password: data.NIXIE_ADMIN_PASSWORD },
  };
}

/** Anyone who reaches the demo can sign in as an admin, so no setting may point it at real data. */
export function readDemoSettings(environment: Environment, dataDir: string): Settings {
  return readSettings({
    PORT: environment.PORT,
    NIXIE_DATA_DIR: dataDir || '.nixie-demo',
    // Its sample traffic would scroll the start-up text away.
    NIXIE_LOG_LEVEL: 'error',
  });
}
