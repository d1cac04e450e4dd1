import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase, startCluster } from '../test/support/cluster';
import { createDataFolder } from '../test/support/data-folder';
import { bodyOf, createDesk, idsSent } from '../test/support/incident';
import { signInAdmin, startNixieProcess, WITH_ADMIN } from '../test/support/process';
import { startReceiver } from '../test/support/receiver';

const LARGE = 50_000;
const PADDING = 'x'.repeat(1000);

async function startDurableDatabase() {
  const cluster = await startCluster({ durable: true });
  onTestFinished(cluster.stop);
  return (await createDatabase(cluster.url)).url;
}

/** The built command on a fresh store, with one uncapped destination and a real receiver. */
async function setUp(engine) {
  const DATABASE_URL = engine === 'PostgreSQL' ? await startDurableDatabase() : undefined;
  const folder = await createDataFolder({ migrated: false });
  const nixie = await startNixieProcess({
    env: { ...WITH_ADMIN, DATABASE_URL, NIXIE_DATA_DIR: folder.path },
  });
  const receiver = await startReceiver();
  onTestFinished(async () => {
    await nixie.stop();
    await Promise.all([receiver.close(), folder.remove()]);
  });
  const admin = await signInAdmin(nixie.url);
  bodyOf(
    await admin.post('/destinations', {
      slug: 'billing',
      url: receiver.url,
      maxRatePerSecond: null,
      concurrency: 200,
    }),
  );
  const desk = createDesk(admin, 'billing');
  const report = (count, prefix) =>
    desk.report(
      ...Array.from({ length: count }, (_, n) =>
        desk.failure(prefix + n, { body: { id: prefix + n, padding: PADDING } }),
      ),
    );
  return { admin, desk, receiver, report };
}

async function untilFinished(desk, batch) {
  for (; batch.status !== 'finished'; batch = await desk.batch(batch.id)) await delay(250);
  return batch;
}

/** Times some work, and the reads that the console's home page and list make meanwhile. */
async function measure(admin, name, work) {
  const reads = [];
  let working = true;
  const reading = (async () => {
    while (working) {
      const startedAt = performance.now();
      await Promise.all(
        [admin.get('/groups'), admin.get('/dead-letters')].map(async (reply) =>
          bodyOf(await reply),
        ),
      );
      reads.push(Math.round(performance.now() - startedAt));
      await delay(200);
    }
  })();
  const startedAt = performance.now();
  const result = await work().finally(() => (working = false));
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  await reading;
  reads.sort((a, b) => a - b);
  console.log(
    `  ${name}: ${seconds} s; reads meanwhile: median ${reads[reads.length >> 1]} ms, slowest ${reads.at(-1)} ms`,
  );
  return result;
}

describe.each(['PostgreSQL', 'embedded'])('%s', (engine) => {
  test('a large batch', async () => {
    const { admin, desk, receiver, report } = await setUp(engine);
    console.log(`${engine}: a batch of ${LARGE}`);
    await measure(admin, 'report', () => report(LARGE, 'e'));
    const draft = await measure(admin, 'preview', () => desk.draft('replay'));
    const running = await measure(admin, 'submit', () => desk.command(draft, 'submit'));
    const { counts } = await measure(admin, 'replay', () => untilFinished(desk, running));

    expect([counts.accepted, receiver.requests.length, new Set(idsSent(receiver)).size]).toEqual([
      LARGE,
      LARGE,
      LARGE,
    ]);
  });

  test('pace', async () => {
    const { desk, receiver, report } = await setUp(engine);
    console.log(`${engine}: ten seconds at each rate`);
    for (const ratePerSecond of [10, 100, 1000]) {
      await report(ratePerSecond * 10, `at-${ratePerSecond}-`);
      await untilFinished(desk, await desk.submit('replay', { pace: { ratePerSecond } }));
      const times = receiver.requests.splice(0).map(({ at }) => at);
      const reached = ((times.length - 1) * 1000) / (times.at(-1) - times[0]);
      const busiest = Math.max(
        ...times.map((start) => times.filter((at) => at >= start && at < start + 1000).length),
      );
      console.log(
        `  asked ${ratePerSecond}/s: reached ${reached.toFixed(1)}/s; busiest second ${busiest}`,
      );
      expect(times).toHaveLength(ratePerSecond * 10);
    }
  });
});
