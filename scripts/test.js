import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from './build.js';
import { fail, install, runPackage } from './project.js';
import {
  provideChromium,
  provideMoto,
  providePostgres,
  providePromtool,
  provideRabbitmq,
  provideRedis,
} from './provide-tools.js';
import { summarise } from './test-summary.js';

const NO_POSTGRES = {
  tests: 'test/db on PostgreSQL, with its race tests, test/process and test/brokers',
  remedy:
    'Install PostgreSQL 15 or later (`apt-get install postgresql`, `brew install postgresql`) with `initdb` on the PATH.',
};
const NO_CHROMIUM = {
  tests: 'the browser tests in e2e',
  remedy: 'Put `chromium` on the PATH, or run `npx playwright install --with-deps chromium`.',
};
const NO_PROMTOOL = {
  tests: 'test/promtool',
  remedy: 'Put `promtool` on the PATH (`apt-get install prometheus`, `brew install prometheus`).',
};
const BROKERS = [
  {
    provide: provideRabbitmq,
    remedy: 'Install RabbitMQ (`apt-get install rabbitmq-server`), with `epmd` on the PATH.',
  },
  { provide: provideRedis, remedy: 'Install Redis (`apt-get install redis-server`).' },
  {
    provide: provideMoto,
    remedy: 'Put `moto_server` on the PATH, or `micromamba` so that `npm test` can install it.',
  },
];

/** Runs a test runner that writes a JSON report to the file it is told. */
function runWithReport(start) {
  const folder = mkdtempSync(join(tmpdir(), 'nixie-report-'));
  const file = join(folder, 'report.json');
  const ok = start(file);
  const report = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  rmSync(folder, { recursive: true });
  return { ok, report };
}

function runVitest(projects) {
  const { ok, report } = runWithReport((file) => {
    const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`];
    const args = ['run', ...projects.map((name) => `--project=${name}`), ...reporters];
    return runPackage('vitest', args, { stdio: 'inherit' });
  });
  return { ok, passed: report.numPassedTests ?? 0, failed: report.numFailedTests ?? 0 };
}

function runPlaywright() {
  const { ok, report } = runWithReport((file) => {
    const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: file };
    return runPackage('playwright', ['test', '--reporter=list,json'], { stdio: 'inherit', env });
  });
  return { ok, passed: report.stats?.expected ?? 0, failed: report.stats?.unexpected ?? 0 };
}

if (process.argv.length > 2) {
  fail('`npm test` runs everything. For a part, use `npx vitest run` or `npx playwright test`.');
}
install();
await build();
const hasPostgres = providePostgres();
const missingBrokers = BROKERS.filter(({ provide }) => !provide());
const hasPromtool = providePromtool();
const hasChromium = await provideChromium();

const onPostgres = hasPostgres ? ['db-postgres', 'process'] : [];
const onBrokers = hasPostgres && missingBrokers.length === 0 ? ['brokers'] : [];
const onPromtool = hasPromtool ? ['promtool'] : [];
const runs = [runVitest(['unit', 'db-embedded', ...onPostgres, ...onBrokers, ...onPromtool])];
if (hasChromium) runs.push(runPlaywright());

const leftOut = [
  ...(hasPostgres ? [] : [NO_POSTGRES]),
  ...(hasChromium ? [] : [NO_CHROMIUM]),
  ...(hasPromtool ? [] : [NO_PROMTOOL]),
  ...missingBrokers.map(({ remedy }) => ({ tests: 'test/brokers', remedy })),
];
const { lines, ok } = summarise({ runs, leftOut, ci: ['true', '1'].includes(process.env.CI) });
console.log(`\n${lines.join('\n')}`);
process.exitCode = ok ? 0 : 1;
