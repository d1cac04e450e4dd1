import { defineConfig } from 'vitest/config';
import tests from '../vitest.config.js';

// Vitest is only the runner here, so that the benchmarks can use the tests' servers and helpers.
export default defineConfig({
  resolve: tests.resolve,
  test: {
    include: ['bench/*.bench.ts'],
    globalSetup: 'test/support/setup-build.ts',
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 1_800_000,
  },
});
