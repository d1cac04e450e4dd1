import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { isLoopbackHost, redirectToPublicName } from '@/cli/request-host';
import { readDemoSettings, readSettings } from '@/cli/settings';
import { checkServer } from '@/db/postgres';

const DEFAULTS = {
  port: 3000,
  host: '127.0.0.1',
  dataDir: resolve('.nixie'),
  allowHosts: null,
  logLevel: 'info',
  audit: { trustedKeys: [] },
  admin: {},
};

test('a setting that is empty counts as not set', () => {
  expect(readSettings({ PORT: '', DATABASE_URL: '', NIXIE_SECRET: '' })).toEqual(DEFAULTS);
});

test('addresses are normalised', () => {
  const settings = readSettings({
    NIXIE_URL: 'HTTPS://Nixie.Example.com:443/',
    NIXIE_ALLOW_HOSTS: ' API.example.com, 10.0.0.7,',
  });
  expect(settings.url).toBe('https://nixie.example.com');
  expect(settings.allowHosts).toEqual(['api.example.com', '10.0.0.7']);
});

test.each(['billing:8080', '*.example.com:443', '10.0.0.0/8', '::1', '[::1]:8080', 'fd00::/8'])(
  '%s may be an allowed host',
  (entry) => {
    expect(readSettings({ NIXIE_ALLOW_HOSTS: entry }).allowHosts).toEqual([entry]);
  },
);

test.each([
  ['PORT', '65536'],
  ['PORT', '-1'],
  ['PORT', '80.5'],
  ['NIXIE_HOST', 'http://localhost'],
  ['NIXIE_URL', 'nixie.test'],
  ['NIXIE_URL', 'ftp://nixie.test'],
  ['NIXIE_URL', 'https://nixie.test/console'],
  ['NIXIE_URL', 'https://me:hunter2@nixie.test'],
  ['DATABASE_URL', 'mysql://me:hunter2@db/nixie'],
  ['NIXIE_SECRET', 'hunter2'],
  ['NIXIE_ALLOW_HOSTS', ' , '],
  ['NIXIE_ALLOW_HOSTS', 'https://billing.test/hooks'],
  ['NIXIE_ADMIN_EMAIL', 'admin@example.com'],
  ['NIXIE_ADMIN_PASSWORD', 'hunter2'],
])('%s=%s is refused by name, and its value is not repeated', (name, value) => {
  const read = () => readSettings({ [name]: value });
  expect(read).toThrow(name);
  expect(read).not.toThrow(value);
});

test('the demo reads only the port', () => {
  const environment = { PORT: '8', NIXIE_HOST: '0.0.0.0', DATABASE_URL: 'postgres://db/real' };
  const expected = { ...DEFAULTS, port: 8, dataDir: resolve('sample'), logLevel: 'error' };
  expect(readDemoSettings(environment, 'sample')).toEqual(expected);
});

test('PostgreSQL must be 15 or later, in UTF8', () => {
  expect(() => checkServer({ major: 14, encoding: 'UTF8' })).toThrow('needs 15 or later');
  expect(() => checkServer({ major: 15, encoding: 'LATIN1' })).toThrow('needs UTF8');
  expect(() => checkServer({ major: 15, encoding: 'UTF8' })).not.toThrow();
});

test.each([
  ['localhost:3000', true],
  ['[::1]:3000', true],
  ['127.0.0.1', true],
  ['localhost.example.com', false],
  ['127.0.0.1.example.com:3000', false],
  [undefined, false],
])('whether %s is a loopback host', (host, expected) => {
  expect(isLoopbackHost(host)).toBe(expected);
});

test.each([
  ['http://127.0.0.1:3000', { host: 'localhost:3000' }, '/a?b', 'http://127.0.0.1:3000/a?b'],
  ['http://localhost:3000', { host: '127.0.0.1:3000' }, '//b', 'http://localhost:3000//b'],
  ['http://127.0.0.1:3000', { host: '127.0.0.1:3000' }, '/', null],
  ['http://127.0.0.1:3000', { host: 'localhost:3000' }, '/api/auth/csrf', null],
  // Reverse proxies, which a redirect would send round in a loop.
  ['http://localhost:8080', { host: '127.0.0.1:3000' }, '/', null],
  ['http://localhost:3000', { host: '127.0.0.1:3000', 'x-forwarded-for': '::1' }, '/', null],
  ['https://nixie.example.com', { host: 'localhost:3000' }, '/', null],
])('at %s, a request with %j for %s goes to %s', (publicUrl, headers, url, expected) => {
  expect(redirectToPublicName({ method: 'GET', url, headers }, publicUrl)).toBe(expected);
});

test('audit keys are read in any case, and a malformed one is refused without being repeated', () => {
  const [key, other] = ['ab'.repeat(32), 'cd'.repeat(32)];
  const given = {
    NIXIE_AUDIT_KEY: `${key.toUpperCase()}\n`,
    NIXIE_AUDIT_TRUSTED_KEYS: `${key}, ${other}`,
  };
  expect(readSettings(given).audit).toEqual({ key, trustedKeys: [key, other] });
  expect(() => readSettings({ NIXIE_AUDIT_KEY: 'short' })).toThrow(
    /^NIXIE_AUDIT_KEY must be 64 hexadecimal digits\.$/,
  );
  expect(() => readSettings({ NIXIE_AUDIT_TRUSTED_KEYS: `${key},x` })).toThrow(
    'must list public keys',
  );
});
