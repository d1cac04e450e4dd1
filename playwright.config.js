import { availableParallelism } from 'node:os';
import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/find-tools.js';
import { isolateEnvironment } from './test/support/environment.js';

isolateEnvironment();

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/support/setup.ts',
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Each test has a server and a store of its own. A worker runs its servers in one process.
  fullyParallel: true,
  workers: Math.max(2, Math.floor(availableParallelism() / 2)),
  projects: [
    // A worker seeds the demo once, which is slow, so these tests share one.
    { name: 'demo', grep: /@demo/, workers: 1, use: { mode: 'demo' } },
    // Long tests, and those that need a broker.
    { name: 'console-slow', grep: /@slow/ },
    { name: 'console', grepInvert: /@demo|@slow/ },
  ],
  // These only end a test that hangs. No test measures time.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    timezoneId: 'UTC',
    contextOptions: { reducedMotion: 'reduce' },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      // Without one, Playwright uses its own.
      executablePath: findChromium(),
      args: [
        // Nothing can leave this computer. Routing each request instead would turn the cache off.
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
        // No page lives long enough for optimised code to repay the cost of compiling it.
        '--js-flags=--max-opt=1',
        '--disable-gpu',
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    },
  },
});
