import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from './build.js';
import { fail, install, runPackage } from './project.js';
import {
  provideChromium,
  provideMoto,
  provideNginx,
  providePgBouncer,
  providePostgres,
  providePromtool,
  provideRabbitmq,
  provideRedis,
} from './provide-tools.js';
import { summarise } from './test-summary.js';

const TOOLS = {
  postgres: {
    provide: providePostgres,
    remedy:
      'Install PostgreSQL 15 or later (`apt-get install postgresql`, `brew install postgresql`) with `initdb` on the PATH.',
  },
  chromium: {
    provide: provideChromium,
    remedy: 'Put `chromium` on the PATH, or run `npx playwright install --with-deps chromium`.',
  },
  rabbitmq: {
    provide: provideRabbitmq,
    remedy: 'Install RabbitMQ (`apt-get install rabbitmq-server`), with `epmd` on the PATH.',
  },
  redis: { provide: provideRedis, remedy: 'Install Redis (`apt-get install redis-server`).' },
  moto: {
    provide: provideMoto,
    remedy: 'Put `moto_server` on the PATH, or `micromamba` so that `npm test` can install it.',
  },
  promtool: {
    provide: providePromtool,
    remedy: 'Put `promtool` on the PATH (`apt-get install prometheus`, `brew install prometheus`).',
  },
  pgbouncer: {
    provide: providePgBouncer,
    remedy: 'Install PgBouncer (`apt-get install pgbouncer`).',
  },
  nginx: { provide: provideNginx, remedy: 'Install nginx (`apt-get install nginx-light`).' },
};

/** The tools that each of Vitest's projects needs, and the browser tests. */
const NEEDS = {
  unit: [],
  'db-postgres': ['postgres'],
  process: ['postgres'],
  brokers: ['postgres', 'rabbitmq', 'redis', 'moto'],
  nodes: ['postgres', 'pgbouncer', 'nginx'],
  promtool: ['promtool'],
  e2e: ['postgres', 'chromium'],
};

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
  fail('`npm test` takes no arguments. For a part, use `npx vitest run` or `npx playwright test`.');
}
install();
await build();
const missing = [];
for (const [name, { provide }] of Object.entries(TOOLS)) {
  if (!(await provide())) missing.push(name);
}
const suites = Object.keys(NEEDS);
const possible = suites.filter((suite) => !NEEDS[suite].some((tool) => missing.includes(tool)));

// The same tests as db-postgres, and slower. CI runs both.
const inPlace = possible.includes('db-postgres') ? [] : ['db-embedded'];
const runs = [runVitest([...possible.filter((suite) => suite !== 'e2e'), ...inPlace])];
if (possible.includes('e2e')) runs.push(runPlaywright());

const leftOut = missing.map((tool) => ({
  tests: suites.filter((suite) => NEEDS[suite].includes(tool)).join(', '),
  remedy: TOOLS[tool].remedy,
}));
const { lines, ok } = summarise({ runs, leftOut, ci: ['true', '1'].includes(process.env.CI) });
console.log(`\n${lines.join('\n')}`);
process.exitCode = ok ? 0 : 1;
