import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from './build.js';
import { fail, install, packageCommand, ROOT, say } from './project.js';
import {
  provideCelery,
  provideChromium,
  provideCurl,
  provideKcat,
  provideMoto,
  provideNginx,
  providePgBouncer,
  providePostgres,
  providePromtool,
  provideRabbitmq,
  provideRedis,
  provideSidekiq,
  provideStrace,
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
  curl: { provide: provideCurl, remedy: 'Install curl (`apt-get install curl`).' },
  rabbitmq: {
    provide: provideRabbitmq,
    remedy: 'Install RabbitMQ (`apt-get install rabbitmq-server`), with `epmd` on the PATH.',
  },
  redis: { provide: provideRedis, remedy: 'Install Redis (`apt-get install redis-server`).' },
  celery: { provide: provideCelery, remedy: 'Install Celery (`apt-get install python3-celery`).' },
  sidekiq: { provide: provideSidekiq, remedy: 'Install Sidekiq (`apt-get install ruby-sidekiq`).' },
  kcat: { provide: provideKcat, remedy: 'Install kcat (`apt-get install kcat`).' },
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
  strace: {
    provide: provideStrace,
    remedy: 'On Linux, install strace (`apt-get install strace`).',
  },
};

/** The tools that each of Vitest's and Playwright's projects needs. */
const NEEDS = {
  unit: [],
  'db-postgres': ['postgres'],
  'db-long': ['postgres'],
  process: ['postgres', 'curl'],
  package: ['postgres'],
  brokers: ['postgres', 'rabbitmq', 'redis', 'moto', 'celery', 'kcat', 'sidekiq'],
  disk: ['strace'],
  chaos: ['postgres', 'rabbitmq'],
  nodes: ['postgres', 'pgbouncer', 'nginx'],
  promtool: ['promtool'],
  console: ['postgres', 'chromium', 'curl'],
  'console-slow': ['postgres', 'chromium', 'rabbitmq', 'redis'],
  demo: ['postgres', 'chromium'],
};
const IN_BROWSER = ['console', 'console-slow', 'demo'];

/** `npm run test:slow` runs these, and `npm test` the others. */
const SLOW = [
  'db-long',
  'process',
  'package',
  'disk',
  'chaos',
  'nodes',
  'brokers',
  'console-slow',
  'demo',
];

/** Tells whether the runner succeeded, and gives the JSON report that it wrote to `reportFile`. */
async function runWithReport(name, args, reportFile, options) {
  const runner = spawn(process.execPath, [packageCommand(name), ...args], {
    cwd: ROOT,
    ...options,
  });
  const [code] = await once(runner, 'exit');
  const report = existsSync(reportFile) ? JSON.parse(readFileSync(reportFile, 'utf8')) : {};
  return { ok: code === 0, report };
}

async function runVitest(folder, projects) {
  const file = join(folder, 'vitest.json');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`];
  const args = ['run', ...projects.map((name) => `--project=${name}`), ...reporters];
  const { ok, report } = await runWithReport('vitest', args, file, { stdio: 'inherit' });
  return { ok, passed: report.numPassedTests ?? 0, failed: report.numFailedTests ?? 0 };
}

/** Two runners would write over each other at a terminal, so this one's output is given at its end. */
async function runPlaywright(folder, projects) {
  const file = join(folder, 'playwright.json');
  const logFile = join(folder, 'playwright.log');
  const log = openSync(logFile, 'w');
  const args = ['test', ...projects.map((name) => `--project=${name}`), '--reporter=list,json'];
  const { ok, report } = await runWithReport('playwright', args, file, {
    stdio: ['ignore', log, log],
    env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: file },
  });
  closeSync(log);
  const { expected = 0, unexpected = 0 } = report.stats ?? {};
  return { ok, passed: expected, failed: unexpected, output: readFileSync(logFile, 'utf8') };
}

const isSlow = process.argv[2] === '--slow';
if (process.argv.length > (isSlow ? 3 : 2)) {
  fail('`npm test` takes no arguments. For a part, use `npx vitest run` or `npx playwright test`.');
}
install();
await build();
const suites = Object.keys(NEEDS).filter((suite) => SLOW.includes(suite) === isSlow);
const missing = [];
for (const name of new Set(suites.flatMap((suite) => NEEDS[suite]))) {
  if (!(await TOOLS[name].provide())) missing.push(name);
}
const possible = suites.filter((suite) => !NEEDS[suite].some((tool) => missing.includes(tool)));

// The same tests as db-postgres and db-long, and slower. CI runs both.
const inPlace = isSlow || possible.includes('db-postgres') ? [] : ['db-embedded'];
const folder = mkdtempSync(join(tmpdir(), 'nixie-report-'));
// Side by side, so that each has the processor while the other waits on a server or a paced replay.
const inBrowser = possible.filter((suite) => IN_BROWSER.includes(suite));
const others = possible.filter((suite) => !IN_BROWSER.includes(suite));
const running = [runVitest(folder, [...others, ...inPlace])];
if (inBrowser.length > 0) {
  say('The browser tests run alongside. Their results come last.');
  running.push(runPlaywright(folder, inBrowser));
}
const runs = await Promise.all(running);
rmSync(folder, { recursive: true });
for (const { output = '' } of runs) process.stdout.write(output);

const leftOut = missing.map((tool) => ({
  tests: suites.filter((suite) => NEEDS[suite].includes(tool)).join(', '),
  remedy: TOOLS[tool].remedy,
}));
const { lines, ok } = summarise({ runs, leftOut, ci: ['true', '1'].includes(process.env.CI) });
console.log(`\n${lines.join('\n')}`);
process.exitCode = ok ? 0 : 1;
