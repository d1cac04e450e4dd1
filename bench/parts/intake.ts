import assert from 'node:assert/strict';
import { createHmac, randomBytes } from 'node:crypto';
import { INTAKE_SETTINGS } from '../peers/settings.js';
import { query } from '../support/database';
import { DESTINATION, eventFor, numbers } from '../support/events';
import { atLeast, figure, printHeading, printTable, times } from '../support/markdown';
import { withNixie, type Engine, type Operator } from '../support/nixie';
import { withPeer } from '../support/peers';
import { losses, runRounds } from '../support/rounds';
import { encodePost, sendAll } from '../support/sender';
import type { Bench } from '../support/start';
import { watchCpu } from '../support/usage';

export const CONNECTIONS = 64;
const WEBHOOKS = 20_000;
const WARM_UP_SHARE = 0.25;
const TARGET = 4;
const KEY = randomBytes(32);

interface Contestant {
  url: string;
  pid: number;
  store: { settle(): Promise<void>; readBytes(): Promise<number> };
  /** Compares what became of the webhooks with the ids that were acknowledged. */
  check(acknowledged: string[]): Promise<{ lost: number; repeated: number }>;
  /** Waits for work that the warm-up left. */
  drain?(count: number): Promise<unknown>;
}

function sign(url: string, { id, body }: { id: string; body: string }, key = KEY) {
  const seconds = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64');
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': seconds,
    'webhook-signature': `v1,${signature}`,
  };
  return encodePost(url, headers, body);
}

function compare(acknowledged: string[], stored: string[]) {
  const distinct = new Set(stored);
  const lost = acknowledged.filter((id) => !distinct.has(id)).length;
  return { lost, repeated: stored.length - distinct.size };
}

async function runRound(bench: Bench, contestant: Contestant, count: number) {
  const { url, pid, store } = contestant;
  const wronglySigned = await sendAll(url, [sign(url, eventFor(0), randomBytes(32))], 1);
  assert.deepEqual(wronglySigned.statuses, [401], 'A wrong signature must be refused.');

  const warmUp = Math.ceil(count * WARM_UP_SHARE);
  const events = numbers(0, warmUp + count).map(eventFor);
  const requests = events.map((event) => sign(url, event));
  const warming = await sendAll(url, requests.slice(0, warmUp), CONNECTIONS);
  await contestant.drain?.(warmUp);
  await store.settle();
  const bytesBefore = await store.readBytes();

  const readCpu = watchCpu(bench, pid);
  const { statuses, seconds, p99Ms } = await sendAll(url, requests.slice(warmUp), CONNECTIONS);
  const cpu = readCpu();

  const all = [...warming.statuses, ...statuses];
  const acknowledged = events.filter((_, at) => all[at] === 202).map(({ id }) => id);
  return {
    ...(await contestant.check(acknowledged)),
    refused: all.length - acknowledged.length,
    rate: statuses.filter((status) => status === 202).length / seconds,
    bytes: ((await store.readBytes()) - bytesBefore) / count,
    p99Ms,
    cpu,
  };
}

async function listEventIds(operator: Operator) {
  const ids: string[] = [];
  let cursor: string | null = null;
  do {
    const page = await operator.get(`/events?limit=500${cursor ? `&cursor=${cursor}` : ''}`);
    ids.push(...page.items.map(({ id }) => id));
    cursor = page.nextCursor;
  } while (cursor);
  return ids;
}

/** Unless it `delivers`, the destination is paused, and Nixie only stores, as the peer does. */
export function takeWithNixie(bench: Bench, engine: Engine, count: number, delivers = false) {
  return withNixie(bench, { engine }, async ({ store, server, operator }) => {
    await operator.post('/endpoints', {
      slug: 'shop',
      scheme: 'standard',
      secrets: [`whsec_${KEY.toString('base64')}`],
      destinations: [DESTINATION],
    });
    if (!delivers) await operator.post(`/destinations/${DESTINATION}/pause`);
    const nixie = {
      url: `${server.url}/in/shop`,
      pid: server.pid,
      store,
      drain: delivers ? bench.receiver.waitFor : undefined,
      async check(acknowledged: string[]) {
        if (!delivers) return compare(acknowledged, await listEventIds(operator));
        await bench.receiver.waitFor(acknowledged.length);
        return bench.receiver.take(acknowledged.length);
      },
    };
    return runRound(bench, nixie, count);
  });
}

export function takeWithPgBoss(bench: Bench, settings: object, count: number) {
  return withPeer(bench, 'pg-boss', async ({ process: { pid, call }, store }) => {
    await call('open', store.url, bench.receiver.url, settings);
    const url = await call<string>('listen', KEY.toString('base64'));
    async function check(acknowledged: string[]) {
      const jobs = await query(store.url, "select data->>'id' as id from pgboss.job");
      const stored = jobs.map(({ id }) => id);
      return compare(acknowledged, stored);
    }
    return runRound(bench, { url, pid, store, check }, count);
  });
}

export async function measureIntake(bench: Bench) {
  const count = bench.size(WEBHOOKS);
  const [storing, delivering, peer] = await runRounds(bench.rounds, {
    Nixie: () => takeWithNixie(bench, 'PostgreSQL', count),
    'Nixie, delivering meanwhile': () => takeWithNixie(bench, 'PostgreSQL', count, true),
    ...(bench.peersNode && {
      '`pg-boss.send`': () => takeWithPgBoss(bench, INTAKE_SETTINGS, count),
    }),
  });

  const cellsOf = ({ name, median: { rate, p99Ms, cpu, bytes }, rounds, rates }: typeof peer) => [
    name,
    figure(rate),
    rates,
    figure(p99Ms),
    [cpu.server, cpu.store, cpu.receiver, cpu.sender].map((s) => figure(s, 2)).join(' / '),
    figure(bytes),
    figure(rounds.reduce((sum, { refused }) => sum + refused, 0)),
    ...losses(rounds),
  ];
  printHeading(`Intake of ${figure(count)} on ${CONNECTIONS} connections`);
  printTable(
    [
      ...['Who', 'A second', 'Each round', 'p99 ms'],
      ...['CPU s: server / database / receiver / sender', 'Bytes each'],
      ...['Refused', 'Lost', 'Repeated', 'To the peer', 'Target', 'Result'],
    ],
    [
      [...cellsOf(storing), ...atLeast(storing.median.rate / peer?.median.rate, TARGET)],
      [...cellsOf(delivering), times(delivering.median.rate / peer?.median.rate)],
      ...(peer ? [cellsOf(peer)] : []),
    ],
  );
}
