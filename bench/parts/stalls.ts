import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { endpointFor, sendEvent } from '@/test/support/ledger';
import { numbers } from '../support/events';
import { atMost, figure, printHeading, printTable } from '../support/markdown';
import { untilDone, withNixie, type Nixie } from '../support/nixie';
import { runRounds } from '../support/rounds';
import type { Bench } from '../support/start';
import { megabytesOf, watchCpu, watchMemory } from '../support/usage';

const MB = 1_000_000;
const BETWEEN_PROBES_MS = 20;
const IDLE_SECONDS = 10;
const MASKED_TARGET = 2;
const FLAT_OUT = { ratePerSecond: null, canary: 0, ramp: false };
const REASON = 'A benchmark';

/** JSON of about this size, in which no two lines have the same values. */
function bodyOf(bytes: number) {
  const lines = numbers(0, Math.floor(bytes / 60)).map((n) => ({
    sku: `sku_${1e7 + n}`,
    account: `DE${1e12 + n}`,
    n: 1,
  }));
  return { currency: 'EUR', customer: 'sample@example.com', lines };
}

async function startSink() {
  const sink = { count: 0, url: '', close: () => server.close().closeAllConnections() };
  const server = createServer((request, response) =>
    request.resume().on('end', () => response.end(String((sink.count += 1)))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(sink, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

/** Does some work, and meanwhile watches the server's memory and how long `/healthz` takes. */
async function watch(bench: Bench, { server }: Nixie, work: () => Promise<unknown>) {
  let [slowestMs, isOver] = [0, false];
  const probing = (async () => {
    while (!isOver) {
      const began = performance.now();
      await (await fetch(`${server.url}/healthz`)).text();
      slowestMs = Math.max(slowestMs, performance.now() - began);
      await delay(BETWEEN_PROBES_MS);
    }
  })();
  const readCpu = watchCpu(bench, server.pid);
  const { seconds, memory } = await watchMemory(
    { server: () => megabytesOf(server.pid) },
    work,
  ).finally(() => (isOver = true));
  const { server: own, store } = readCpu();
  await probing;
  const cells = [
    figure(seconds, 1),
    figure((own + store) / seconds, 2),
    figure(Math.max(...memory[0].byQuarter)),
  ];
  return { seconds, cells: [...cells, figure(slowestMs)] };
}

type Case = (
  nixie: Nixie,
  sink: Awaited<ReturnType<typeof startSink>>,
) => Promise<() => Promise<unknown>>;

async function report({ operator }: Nixie, destination: string, id: number, body: object) {
  const failure = { status: 422, message: 'Refused DE1000000000007' };
  const event = { source: 'shop', id: `e${id}`, body };
  return (await operator.post('/dead-letters', { destination, event, failure })).items[0].id;
}

async function submit({ operator }: Nixie, slug: string, pace: object) {
  const draft = { action: 'replay', reason: REASON, q: `destination:${slug}`, pace };
  return operator.submit(await operator.post('/batches', draft));
}

const replaying =
  (count: number, bytes: number): Case =>
  async (nixie, { url }) => {
    await nixie.operator.post('/destinations', {
      slug: 'large',
      url,
      maxRatePerSecond: null,
      concurrency: 256,
    });
    const body = { filler: 'x'.repeat(bytes) };
    for (const n of numbers(0, count)) await report(nixie, 'large', n, body);
    return async () => {
      const batch = await submit(nixie, 'large', FLAT_OUT);
      await untilDone(() => nixie.operator.isFinished(batch));
    };
  };

const patching =
  (settings: object): Case =>
  async (nixie, { url }) => {
    await nixie.operator.post('/destinations', { slug: 'large', url, ...settings });
    const id = await report(nixie, 'large', 0, bodyOf(24 * MB));
    const patch = [{ op: 'replace', path: '/currency', value: 'CHF' }];
    return () =>
      nixie.operator.post(`/dead-letters/${id}/revisions`, {
        baseRevision: 0,
        reason: REASON,
        patch,
      });
  };

const checking: Case = async ({ operator, server }, sink) => {
  const schema = { properties: { text: { pattern: '^(?:[ab]*a[ab]{20})*$' } } };
  await operator.post('/destinations', { slug: 'checked', url: sink.url, schema });
  await operator.post('/endpoints', endpointFor('checked'));
  const text = `${numbers(0, MB / 20)
    .map((n) => (n * 7919).toString(2).padStart(20, '0').slice(-20))
    .join('')}${'0'.repeat(21)}`
    .replaceAll('0', 'a')
    .replaceAll('1', 'b');
  return async () => {
    for (const n of numbers(0, 16))
      assert.equal((await sendEvent(server.url, 'checked', `w${n}`, { text })).status, 202);
    await untilDone(async () => sink.count === 16, 'A valid webhook was not delivered.');
  };
};

const pacing: Case = async (nixie, sink) => {
  for (const slug of numbers(0, 100).map((n) => `slow-${n}`)) {
    await nixie.operator.post('/destinations', { slug, url: sink.url });
    for (const n of [0, 1]) await report(nixie, slug, n, {});
    await submit(nixie, slug, { ...FLAT_OUT, ratePerSecond: 1 / 50 });
  }
  await untilDone(async () => sink.count >= 100);
  return () => delay(IDLE_SECONDS * 1000);
};

export async function measureStalls(bench: Bench) {
  const run = (prepare: Case) =>
    withNixie(bench, { engine: 'PostgreSQL' }, async (nixie) => {
      const sink = await startSink();
      try {
        return await watch(bench, nixie, await prepare(nixie, sink));
      } finally {
        sink.close();
      }
    });

  const many = bench.size(300);
  const rows = [
    [`Replay ${many} bodies of 5 MB, 256 at a time`, ...(await run(replaying(many, 5 * MB))).cells],
    ['Replay 16 bodies of 24 MB', ...(await run(replaying(16, 24 * MB))).cells],
    ['Deliver 16 webhooks of 1 MB, with a costly pattern', ...(await run(checking)).cells],
    ['100 destinations, each pacing one event in 50 s', ...(await run(pacing)).cells],
  ];
  const patch = (settings: object) => async () => {
    const done = await run(patching(settings));
    return { ...done, rate: 1 / done.seconds };
  };
  const [plain, ...masked] = await runRounds(bench.rounds, {
    'Patch one field of 24 MB': patch({}),
    'The same, with one other field masked': patch({ maskPaths: ['/customer'] }),
    'The same, with a path masked in every line': patch({ maskPaths: ['/lines/*/account'] }),
    'The same, with every value hidden': patch({ sensitivity: 'financial' }),
  });
  rows.push([plain.name, ...plain.median.cells]);
  for (const { name, median } of masked) {
    const ratio = median.seconds / plain.median.seconds;
    rows.push([name, ...median.cells, ...atMost(ratio, MASKED_TARGET)]);
  }
  printHeading('Heavy work');
  printTable(
    [
      'Work',
      'Seconds',
      'Cores busy',
      'Peak MB',
      'Slowest `/healthz`, ms',
      'To unmasked',
      'Target',
      'Result',
    ],
    rows,
  );
}
