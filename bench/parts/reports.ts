import assert from 'node:assert/strict';
import { INTAKE_SETTINGS } from '../peers/settings.js';
import { inChunks, numbers, reportFor } from '../support/events';
import { atLeast, figure, printHeading, printTable } from '../support/markdown';
import { REPORTS_IN_A_CALL, withNixie, type Setup } from '../support/nixie';
import { losses, runRounds } from '../support/rounds';
import { encodePost, sendAll } from '../support/sender';
import type { Bench } from '../support/start';
import { watchCpu } from '../support/usage';
import { takeWithPgBoss } from './intake';

export const WARM_UP_SHARE = 0.25;
const TARGET_IN_BULK = 2.5;
const TARGET_SINGLY = 1.5;

export const WAYS_TO_REPORT = {
  '1,000 to a call, on 1 connection': { total: 12_000, inACall: REPORTS_IN_A_CALL, connections: 1 },
  '1 to a call, on 64 connections': { total: 8000, inACall: 1, connections: 64 },
};

type Way = (typeof WAYS_TO_REPORT)[keyof typeof WAYS_TO_REPORT];

export function reportToNixie(bench: Bench, setup: Setup, { total, inACall, connections }: Way) {
  return withNixie(bench, setup, async ({ store, server, operator }) => {
    const url = `${server.url}/api/v1/dead-letters`;
    const headers = { authorization: `Bearer ${operator.token}` };
    const encode = (events: number[]) =>
      inChunks(events.map(reportFor), inACall).map((reports) =>
        encodePost(url, headers, JSON.stringify(reports)),
      );
    const count = bench.size(total);
    const warmUp = Math.ceil(count * WARM_UP_SHARE);
    const requests = encode(numbers(warmUp, count));
    const warming = await sendAll(url, encode(numbers(0, warmUp)), connections);
    await store.settle();
    const bytesBefore = await store.readBytes();

    const readCpu = watchCpu(bench, server.pid);
    const { statuses, seconds } = await sendAll(url, requests, connections);
    const cpu = readCpu();

    assert.deepEqual([...new Set([...warming.statuses, ...statuses])], [201]);
    const missing = warmUp + count - (await operator.get('/dead-letters/summary')).total;
    return {
      count,
      rate: count / seconds,
      bytes: ((await store.readBytes()) - bytesBefore) / count,
      lost: Math.max(0, missing),
      repeated: Math.max(0, -missing),
      cpu,
    };
  });
}

export async function measureReports(bench: Bench) {
  const [[inBulk, many], [singly, one]] = Object.entries(WAYS_TO_REPORT);
  const report = (way: Way, command?: string) => () =>
    reportToNixie(bench, { engine: 'PostgreSQL', command }, way);
  const count = bench.size(one.total);
  const comparisons = [
    {
      target: TARGET_IN_BULK,
      contestants: {
        [inBulk]: report(many),
        ...(bench.before && { 'The same, before': report(many, bench.before) }),
      },
    },
    {
      target: TARGET_SINGLY,
      contestants: {
        [singly]: report(one),
        ...(bench.peersNode && {
          '`pg-boss.send`': () => takeWithPgBoss(bench, INTAKE_SETTINGS, count),
        }),
      },
    },
  ];

  const cellsOf = ({ name, median: { rate, cpu, bytes }, rates, rounds }) => [
    name,
    figure(rate),
    rates,
    `${figure(cpu.server, 2)} / ${figure(cpu.store, 2)}`,
    figure(bytes),
    ...losses(rounds),
  ];
  const rows = [];
  for (const { target, contestants } of comparisons) {
    const [own, other] = await runRounds<{ rate: number }>(bench.rounds, contestants);
    rows.push([...cellsOf(own), ...atLeast(own.median.rate / other?.median.rate, target)]);
    if (other) rows.push(cellsOf(other));
  }
  printHeading('Reports');
  printTable(
    [
      ...['Sent', 'A second', 'Each round', 'CPU s: server / database', 'Bytes each'],
      ...['Lost', 'Repeated', 'To the next row', 'Target', 'Result'],
    ],
    rows,
  );
}
