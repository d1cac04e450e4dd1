import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import postgres, { type Sql } from 'postgres';
import { ROOT, say } from '@/scripts/project.js';
import { freePort } from '@/test/support/free-port';
import { cleanEnvironment } from '@/test/support/process';
import { eventIdOf, KINDS, orderOf } from '../seed-reports';
import { timePage, withPage } from '../support/browser';
import { own } from '../support/child';
import { DESTINATION, inChunks, numbers, reportFor } from '../support/events';
import { figure } from '../support/markdown';
import { untilDone } from '../support/nixie';
import { withPeer } from '../support/peers';
import {
  DEEP,
  FACETS,
  FIND,
  FIRST,
  GROUPS,
  HALFWAY_DAYS,
  OVERVIEW,
  SOUGHT,
} from '../support/reads';
import { takeMedians, timed } from '../support/sample';
import type { Bench } from '../support/start';

const DASHBOARD = join(ROOT, 'bench/peers/node_modules/@pg-boss/dashboard/bin/cli.js');
const JOBS_ON_A_PAGE = 20;
const JOBS_ON_A_QUEUE_PAGE = 50;

const FAILED = `from pgboss.job where name = '${DESTINATION}' and state = 'failed'`;
const GROUP_BYS = {
  [GROUPS]: `select output->>'message', count(*), min(created_on), max(created_on) ${FAILED} group by 1`,
  [OVERVIEW]: `select date_bin('3 hours', created_on, '2000-01-01'), count(*), avg(retry_count) ${FAILED}
    and created_on > now() - interval '7 days' group by 1`,
  [FACETS]: `select output->>'status', data->>'type', count(*) ${FAILED} group by 1, 2`,
};

/** The bodies, errors and times of Nixie's seed, as pg-boss stores a job that has failed. */
async function fill(sql: Sql, total: number) {
  say(`Storing ${figure(total)} failed jobs for pg-boss…`);
  const kinds = numbers(0, KINDS).map((kind) => {
    const { event, failure } = reportFor(kind);
    const output = { status: failure.status, message: failure.message };
    return { kind, data: { ...JSON.parse(event.body), type: event.type }, output };
  });
  await sql`create temporary table kinds as
    select * from jsonb_to_recordset(${sql.json(kinds)}) k(kind int, data jsonb, output jsonb)`;
  const [{ now }] = await sql`select now()`;
  for (const chunk of inChunks(numbers(0, total), 50_000)) {
    const jobs = chunk.map((n) => ({ n, own: { id: eventIdOf(n), order: orderOf(n) } }));
    await sql`
      insert into pgboss.job (id, name, state, policy, data, output, retry_count, created_on, started_on, completed_on)
      select md5(n::text)::uuid, ${DESTINATION}, 'failed', 'standard', data || own, output, 2, at, at, at
      from jsonb_to_recordset(${sql.json(jobs)}) j(n int, own jsonb)
      join kinds on kind = n % ${KINDS},
      lateral (select ${now}::timestamptz
        - make_interval(days => ${2 * HALFWAY_DAYS}) * (1 - n::float / ${total}) as at) spread
      order by n`;
  }
}

/** Where the dashboard shows each page, and a job that must be on it. */
function listPages(total: number) {
  const halfway = (size: number) => {
    const skipped = Math.floor(total / 2 / size);
    return { query: `state=failed&page=${skipped + 1}`, job: total - 1 - skipped * size };
  };
  const first = { query: 'state=failed', job: total - 1 };
  const found = { query: `state=failed&data.order=${orderOf(SOUGHT)}`, job: SOUGHT };
  const jobs = { path: '/jobs', route: 'routes/jobs' };
  const queue = { path: `/queues/${DESTINATION}`, route: 'routes/queues.$name' };
  return {
    jobs: {
      [FIRST]: { ...jobs, ...first },
      [DEEP]: { ...jobs, ...halfway(JOBS_ON_A_PAGE) },
      [FIND]: { ...jobs, ...found },
    },
    queue: {
      [FIRST]: { ...queue, ...first },
      [DEEP]: { ...queue, ...halfway(JOBS_ON_A_QUEUE_PAGE) },
    },
  };
}

type Pages = Record<string, { path: string; route: string; query: string; job: number }>;

/** By API means the request for a page's data alone, which the dashboard makes as one navigates. */
async function timeDashboard(url: string, pages: Pages) {
  const samplers = Object.entries(pages).map(([name, { path, route, query, job }]) => {
    const id = createHash('md5').update(String(job)).digest('hex').slice(-12);
    const ask = async () => (await fetch(`${url}${path}.data?${query}&_routes=${route}`)).text();
    return [name, timed(ask, (text) => assert(text.includes(id), `${path}?${query} is wrong.`))];
  });
  return takeMedians(Object.fromEntries(samplers));
}

async function readDashboard(node: string, DATABASE_URL: string, total: number) {
  const PORT = String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const env = { ...cleanEnvironment(), NODE_ENV: 'production', HOST: '127.0.0.1' };
  const child = spawn(node, [DASHBOARD], {
    env: { ...env, PORT, DATABASE_URL },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const stop = own(child);
  try {
    const isUp = () => fetch(`${url}/queues`).then(Boolean, () => false);
    await untilDone(isUp, 'The pg-boss dashboard did not start.');
    const { jobs, queue } = listPages(total);
    const { path, query } = queue[FIRST];
    return {
      jobs: await timeDashboard(url, jobs),
      queue: await timeDashboard(url, queue),
      rendered: await withPage(url, 'tbody a[href*="/jobs/"]', (page) =>
        timePage(page, `${path}?${query}`),
      ),
    };
  } finally {
    await stop();
  }
}

/** Times the pg-boss dashboard, and plain `GROUP BY`, over that many failed jobs. */
export function readFailedJobs(bench: Bench, total: number) {
  return withPeer(bench, 'pg-boss', async ({ process: boss, store }) => {
    await boss.call('open', store.url, bench.receiver.url, {});
    const sql = postgres(store.url, { max: 1 });
    try {
      await fill(sql, total);
      await store.settle();
      const samplers = Object.entries(GROUP_BYS).map(([name, statement]) => {
        const check = (rows: unknown[]) => assert(rows.length > 0, `${statement} found nothing.`);
        return [name, timed(async () => [...(await sql.unsafe(statement))], check)];
      });
      return {
        groupBy: await takeMedians(Object.fromEntries(samplers)),
        ...(await readDashboard(bench.peersNode, store.url, total)),
        bytes: (await store.readBytes()) / total,
      };
    } finally {
      await sql.end();
    }
  });
}
