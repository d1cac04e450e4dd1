import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { isolateEnvironment } from './test/support/environment.js';

isolateEnvironment();

const POSTGRES = 'test/support/setup-postgres.ts';
const EMBEDDED = 'test/support/setup-embedded.ts';
const BUILD = 'test/support/setup-build.ts';
const SERVER_BUILD = 'test/support/setup-server-build.ts';
const BROKERS = 'test/support/setup-brokers.ts';

const PACKAGE_TEST = 'test/process/package.test.ts';
/** These generate their cases, or need a large store or large bodies. */
const LONG_DB_TESTS = [
  'test/db/properties/*.test.ts',
  'test/db/{demo,files,packed-bodies,plans.race}.test.ts',
];

function project(name, test) {
  return { extends: true, test: { name, ...test } };
}

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)) } },
  test: {
    // The default leaves a core free, but these tests often wait on a server.
    maxWorkers: Math.min(availableParallelism(), 8),
    // Each file has stores and servers of its own. Loading the source afresh too would double the time.
    isolate: false,
    // The projects share their source, so it is transformed once for all of them.
    experimental: { fsModuleCache: true },
    // These only end a test that hangs. No test measures time.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000 } },
    projects: [
      project('unit', { include: ['test/unit/**/*.test.{ts,tsx}'] }),
      project('db-postgres', {
        include: ['test/db/**/*.test.ts'],
        exclude: LONG_DB_TESTS,
        globalSetup: [SERVER_BUILD, POSTGRES],
      }),
      project('db-long', { include: LONG_DB_TESTS, globalSetup: [SERVER_BUILD, POSTGRES] }),
      project('db-embedded', {
        include: ['test/db/**/*.test.ts'],
        // With one connection there are no races to find.
        exclude: ['**/*.race.test.ts'],
        globalSetup: [SERVER_BUILD, EMBEDDED],
      }),
      project('process', {
        include: ['test/process/**/*.test.ts'],
        exclude: [PACKAGE_TEST],
        globalSetup: [BUILD, POSTGRES],
      }),
      project('package', { include: [PACKAGE_TEST], globalSetup: [BUILD, POSTGRES] }),
      project('disk', { include: ['test/disk/*.test.ts'], globalSetup: BUILD }),
      project('chaos', { include: ['test/chaos/*.test.ts'], globalSetup: BUILD }),
      project('nodes', { include: ['test/nodes/*.test.ts'], globalSetup: BUILD }),
      project('promtool', { include: ['test/promtool/*.test.ts'], globalSetup: EMBEDDED }),
      project('brokers', {
        include: ['test/brokers/**/*.test.ts'],
        globalSetup: [SERVER_BUILD, POSTGRES, BROKERS],
      }),
    ],
  },
});
