/**
 * The last lines of a test run, and whether it passed. A runner that fails without counting a
 * failed test, as when a file does not load, counts as one failure.
 */
export function summarise({ runs, leftOut, ci }) {
  const passed = runs.reduce((sum, run) => sum + run.passed, 0);
  let failed = runs.reduce((sum, run) => sum + Math.max(run.failed, run.ok ? 0 : 1), 0);
  const lines = leftOut.map(({ tests, remedy }) => `Left out: ${tests}. ${remedy}`);
  if (ci && leftOut.length > 0) {
    lines.push('With CI=true, each part that is left out counts as a failure.');
    failed += leftOut.length;
  }
  return { lines: [...lines, `${passed} passed, ${failed} failed`], ok: failed === 0 };
}
