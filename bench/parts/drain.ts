import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import type { CollectorKind } from '@/domain/brokers/registry';
import { say } from '@/scripts/project.js';
import { createServerFolder } from '@/test/support/server-process';
import { KAFKA } from '../drain/kafka';
import { AMAZON_SQS, PUBSUB, RABBITMQ } from '../drain/queues';
import type { DeadQueue, Source } from '../drain/source';
import { BULLMQ, POSTGRES, SIDEKIQ } from '../drain/stores';
import { inChunks, numbers } from '../support/events';
import { atLeast, figure, printHeading, printTable } from '../support/markdown';
import { withNixie, type Operator } from '../support/nixie';
import { losses } from '../support/rounds';
import type { Bench } from '../support/start';
import { megabytesOf, nowMs, watchCpu, watchMemory } from '../support/usage';
import { reportToNixie, WARM_UP_SHARE, WAYS_TO_REPORT } from './reports';

const TOTAL = 50_000;
const TARGET = 0.5;
const ADDED_AT_ONCE = 1000;
/** Asking more often takes a share of the server that a bulk report does not have to spare. */
const POLL_MS = 200;
const [IN_BULK] = Object.values(WAYS_TO_REPORT);
const STALLED_AFTER_MS = 60_000;

const SOURCES: Record<CollectorKind, Source> = {
  rabbitmq: RABBITMQ,
  sqs: AMAZON_SQS,
  kafka: KAFKA,
  pubsub: PUBSUB,
  bullmq: BULLMQ,
  sidekiq: SIDEKIQ,
  postgres: POSTGRES,
};

/** Gives the function that fills a queue as far as it may be, when so many messages have been read. */
function createFeeder(queue: DeadQueue, events: number[], holds = Infinity) {
  const chunks = inChunks(events, ADDED_AT_ONCE);
  let added = 0;
  return async (read: number) => {
    while (chunks.length > 0 && added + chunks[0].length - read <= holds) {
      added += chunks[0].length;
      await queue.add(chunks.shift());
    }
    return added;
  };
}

/** The clock stands still while the queue is filled. */
async function drainBare(queue: DeadQueue, count: number, holds?: number) {
  const feed = createFeeder(queue, numbers(0, count), holds);
  let [taken, elapsedMs] = [0, 0];
  while (taken < count) {
    const added = await feed(taken);
    const startedAt = nowMs();
    while (taken < added) {
      const more = await queue.take();
      assert(more > 0, 'The bare consumer ran out of messages.');
      taken += more;
    }
    elapsedMs += nowMs() - startedAt;
  }
  return count / (elapsedMs / 1000);
}

/** Fills the queue, and gives the function that adds its collector and waits until all is stored. */
async function prepareDrain(slug: string, queue: DeadQueue, events: number[], holds?: number) {
  const feed = createFeeder(queue, events, holds);
  await feed(0);
  return async (operator: Operator) => {
    await operator.post('/collectors', { slug, ...queue.settings });
    let [seen, seenAt] = [0, nowMs()];
    for (;;) {
      const { collectedCount, lastError } = await operator.get(`/collectors/${slug}`);
      if (collectedCount >= events.length) return;
      if (collectedCount > seen) [seen, seenAt] = [collectedCount, nowMs()];
      assert(
        nowMs() - seenAt < STALLED_AFTER_MS,
        `The drain stopped at ${seen}. ${lastError ?? ''}`,
      );
      await Promise.all([feed(seen), delay(POLL_MS)]);
    }
  };
}

async function drainWithNixie(
  bench: Bench,
  { warm, dead }: Record<'warm' | 'dead', DeadQueue>,
  count: number,
  holds?: number,
) {
  // No more than the reports that it is compared with have.
  const warmUpCount = Math.ceil(Math.min(count, bench.size(IN_BULK.total)) * WARM_UP_SHARE);
  const warmUp = await prepareDrain('warm', warm, numbers(count, warmUpCount), holds);
  const drain = await prepareDrain('drain', dead, numbers(0, count), holds);
  return withNixie(bench, { engine: 'PostgreSQL' }, async ({ store, server, operator }) => {
    await warmUp(operator);
    await store.settle();
    const readCpu = watchCpu(bench, server.pid);
    const { seconds, memory } = await watchMemory({ server: () => megabytesOf(server.pid) }, () =>
      drain(operator),
    );
    const cpu = readCpu();
    const missing = warmUpCount + count - (await operator.get('/dead-letters/summary')).total;
    const tally = { lost: Math.max(0, missing), repeated: Math.max(0, -missing) };
    return { rate: count / seconds, cpu, byQuarter: memory[0].byQuarter, tally };
  });
}

async function measureSource(bench: Bench, source: Source) {
  assert(source.provide?.() ?? true, 'Its test server is not installed.');
  const count = bench.size(source.total ?? TOTAL);
  const folder = createServerFolder('drain');
  try {
    const open = await source.start(folder, bench);
    async function withQueue<Result>(name: string, work: (queue: DeadQueue) => Promise<Result>) {
      const queue = await open(name);
      return work(queue).finally(() => queue.close?.());
    }
    const bare = await withQueue('bare', (queue) => drainBare(queue, count, source.holds));
    const own = await withQueue('warm', (warm) =>
      withQueue('dead', (dead) => drainWithNixie(bench, { warm, dead }, count, source.holds)),
    );
    return { count, bare, ...own };
  } finally {
    await folder.stop();
  }
}

export async function measureDrain(bench: Bench) {
  // A shared machine's speed drifts, so each drain is set against the reports just before and after it.
  const timeBulk = async () => (await reportToNixie(bench, { engine: 'PostgreSQL' }, IN_BULK)).rate;
  let bulkBefore = await timeBulk();
  const rows = [];
  for (const [kind, source] of Object.entries(SOURCES)) {
    if (bench.kinds && !bench.kinds.includes(kind)) continue;
    try {
      const { count, rate, bare, cpu, byQuarter, tally } = await measureSource(bench, source);
      say(`${kind}: ${figure(rate)} a second`);
      const bulkAfter = await timeBulk();
      const bulk = (bulkBefore + bulkAfter) / 2;
      bulkBefore = bulkAfter;
      rows.push([
        `\`${kind}\``,
        ...[count, rate, bare, bulk].map((value) => figure(value)),
        `${figure(cpu.server, 2)} / ${figure(cpu.store, 2)}`,
        byQuarter.map((megabytes) => figure(megabytes)).join('; '),
        ...losses([tally]),
        ...atLeast(rate / bulk, TARGET),
      ]);
    } catch (error) {
      console.error(`The drain of ${kind} failed.`, error);
      process.exitCode = 1;
    }
  }
  printHeading('Collectors');
  printTable(
    [
      ...['Kind', 'Messages', 'A second', 'A bare consumer', 'Reports in bulk'],
      ...[
        'CPU s: server / database',
        'Server MB, by quarter',
        'Lost',
        'Repeated',
        'To reports in bulk',
        'Target',
        'Result',
      ],
    ],
    rows,
  );
}
