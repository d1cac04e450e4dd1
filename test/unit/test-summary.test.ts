import { expect, test } from 'vitest';
import { summarise } from '@/scripts/test-summary.js';

const good = { ok: true, passed: 3, failed: 0 };
const leftOut = [{ tests: 'the browser tests', remedy: 'Install Chromium.' }];

test('the runners’ counts add up', () => {
  const runs = [good, { ok: false, passed: 4, failed: 2 }];
  expect(summarise({ runs, leftOut: [] })).toEqual({ lines: ['7 passed, 2 failed'], ok: false });
});

test('a runner that breaks without a failed test is a failure', () => {
  const runs = [good, { ok: false, passed: 0, failed: 0 }];
  expect(summarise({ runs, leftOut: [] })).toEqual({ lines: ['3 passed, 1 failed'], ok: false });
});

test('tests that are left out are named, and fail the run only in CI', () => {
  expect(summarise({ runs: [good], leftOut, ci: false })).toEqual({
    lines: ['Left out: the browser tests. Install Chromium.', '3 passed, 0 failed'],
    ok: true,
  });
  expect(summarise({ runs: [good], leftOut, ci: true }).ok).toBe(false);
});
