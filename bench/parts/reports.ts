import assert from 'node:assert/strict';
import { inChunks, numbers, reportFor } from '../support/events';
import { figure, printHeading, printTable } from '../support/markdown';
import { REPORTS_IN_A_CALL, withNixie, type Engine } from '../support/nixie';
import { losses } from '../support/rounds';
import { encodePost, sendAll } from '../support/sender';
import type { Bench } from '../support/start';
import { watchCpu } from '../support/usage';

const WARM_UP_SHARE = 0.25;

export const WAYS_TO_REPORT = {
  '1,000 to a call, on 1 connection': { total: 12_000, inACall: REPORTS_IN_A_CALL, connections: 1 },
  '1 to a call, on 64 connections': { total: 4000, inACall: 1, connections: 64 },
};

type Way = (typeof WAYS_TO_REPORT)[keyof typeof WAYS_TO_REPORT];

export function reportToNixie(bench: Bench, engine: Engine, { total, inACall, connections }: Way) {
  return withNixie(bench, { engine }, async ({ store, server, operator }) => {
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
  const rows = [];
  for (const [name, way] of Object.entries(WAYS_TO_REPORT)) {
    const { count, rate, cpu, bytes, ...tally } = await reportToNixie(bench, 'PostgreSQL', way);
    const seconds = `${figure(cpu.server, 2)} / ${figure(cpu.store, 2)}`;
    rows.push([name, figure(count), figure(rate), seconds, figure(bytes), ...losses([tally])]);
  }
  printHeading('Reports');
  printTable(
    ['Sent', 'Reports', 'A second', 'CPU s: server / database', 'Bytes each', 'Lost', 'Repeated'],
    rows,
  );
}
