import { REPLAY_PEERS } from '../peers/settings.js';
import { eventFor, inChunks, numbers } from '../support/events';
import { atLeast, figure, printHeading, printTable, times } from '../support/markdown';
import { untilDone, withNixie, type Engine } from '../support/nixie';
import { withPeer } from '../support/peers';
import { losses, runRounds, summarise } from '../support/rounds';
import type { Bench } from '../support/start';
import { nowMs, watchCpu } from '../support/usage';

const EVENTS = 20_000;
const WARM_UP_SHARE = 0.25;
const TARGET = 1.2;

interface Contestant {
  pid: number;
  store: { pid?: number; settle(): Promise<void> };
  /** Stores the events, and sends none. */
  load(events: number[]): Promise<void>;
  start(): Promise<unknown>;
  isDone(): Promise<boolean>;
  stop?(): Promise<unknown>;
}

async function replay(bench: Bench, contestant: Contestant, events: number[]) {
  const { pid, store } = contestant;
  await contestant.load(events);
  await store.settle();

  const askedAt = nowMs();
  const readCpuWithStart = watchCpu(bench, pid, store.pid);
  await contestant.start();
  const startedAt = nowMs();
  const readCpu = watchCpu(bench, pid, store.pid);
  // The store is asked only once the receiver has everything, so that asking slows nobody.
  await bench.receiver.waitFor(events.length);
  await untilDone(contestant.isDone);
  const doneAt = nowMs();
  const [cpu, cpuWithStart] = [readCpu(), readCpuWithStart()];

  await contestant.stop?.();
  const { times: receipts, ...tally } = await bench.receiver.take(events.length);
  const rateFrom = (at: number) => (events.length * 1000) / (doneAt - at);
  return {
    ...tally,
    cpu,
    rate: rateFrom(Math.min(startedAt, receipts[0])),
    withStart: { rate: rateFrom(askedAt), cpu: cpuWithStart },
  };
}

async function runRound(bench: Bench, contestant: Contestant, count: number) {
  const warmUp = Math.ceil(count * WARM_UP_SHARE);
  const warming = await replay(bench, contestant, numbers(0, warmUp));
  const timed = await replay(bench, contestant, numbers(warmUp, count));
  return { ...timed, tallies: [warming, timed] };
}

export function replayWithNixie(bench: Bench, engine: Engine, count: number) {
  return withNixie(bench, { engine }, ({ store, server, operator }) => {
    let batch: { id: string };
    const nixie = {
      pid: server.pid,
      store,
      async load(events: number[]) {
        await operator.report(events);
        batch = await operator.preview();
      },
      start: () => operator.submit(batch),
      isDone: () => operator.isFinished(batch),
    };
    return runRound(bench, nixie, count);
  });
}

export function replayWithPeer(bench: Bench, { module, settings }, count: number) {
  return withPeer(bench, module, async ({ process: { pid, call }, store }) => {
    await call('open', store.url, bench.receiver.url, settings);
    const peer = {
      pid,
      store,
      async load(events: number[]) {
        for (const chunk of inChunks(events, 1000)) await call('enqueue', chunk.map(eventFor));
      },
      start: () => call('start'),
      isDone: () => call<boolean>('isDone'),
      stop: () => call('stop'),
    };
    return runRound(bench, peer, count);
  });
}

export async function measureReplay(bench: Bench) {
  const count = bench.size(EVENTS);
  const contestants = { Nixie: () => replayWithNixie(bench, 'PostgreSQL', count) };
  for (const [name, peer] of bench.peersNode ? Object.entries(REPLAY_PEERS) : []) {
    contestants[name] = () => replayWithPeer(bench, peer, count);
  }
  const [nixie, ...peers] = await runRounds(bench.rounds, contestants);
  const submits = nixie.rounds.map(({ withStart }) => withStart);
  const withSubmit = summarise('Nixie, counting submit', submits);
  const fastest = Math.max(0, ...peers.map(({ median }) => median.rate));

  const cellsOf = ({ name, median, rates }) => [
    name,
    figure(median.rate),
    rates,
    [median.cpu.server, median.cpu.store, median.cpu.receiver].map((s) => figure(s, 2)).join(' / '),
  ];
  const lossesOf = ({ rounds }) => losses(rounds.flatMap(({ tallies }) => tallies));
  printHeading(`Replay of ${figure(count)}`);
  printTable(
    [
      ...['Who', 'A second', 'Each round', 'CPU s: server / database / receiver'],
      ...['Lost', 'Repeated', 'To the fastest peer', 'Target', 'Result'],
    ],
    [
      [...cellsOf(nixie), ...lossesOf(nixie), ...atLeast(nixie.median.rate / fastest, TARGET)],
      [...cellsOf(withSubmit), '', '', times(withSubmit.median.rate / fastest)],
      ...peers.map((peer) => [...cellsOf(peer), ...lossesOf(peer)]),
    ],
  );
}
