import { availableParallelism } from 'node:os';
import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/find-tools.js';

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './test/support/setup-build.ts',
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Each test has a server and a store of its own.
  fullyParallel: true,
  workers: Math.max(2, Math.floor(availableParallelism() / 2)),
  // These only end a test that hangs. No test measures time.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    timezoneId: 'UTC',
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      // Without one, Playwright uses its own.
      executablePath: findChromium(),
      args: [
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
