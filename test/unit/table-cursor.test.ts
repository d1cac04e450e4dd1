import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  applyObservation,
  GRACE_MS,
  PREPARED,
  readCursor,
} from '@/server/connectors/postgres/cursor';
import { holds } from '../support/property';

const PAGE = 3;

/** A table, its transactions and a reader, with every step in the test's hands. */
function createWorld() {
  const visible: number[] = [];
  const open: { name: string; rows: number[] }[] = [];
  const reads: number[] = [];
  let [nowMs, drawn, named] = [0, 0, 0];
  let cursor = readCursor(null, 'serial');
  const placeOf = (row?: number) => (row === undefined ? null : { position: String(row), id: '' });
  const names = (isPrepared: boolean) =>
    open.map(({ name }) => name).filter((name) => name.startsWith(PREPARED) === isPrepared);
  const sorted = () => visible.toSorted((a, b) => a - b);
  const pick = (n: number) => open[n % open.length];

  const steps = {
    begin: () => open.push({ name: `3/${(named += 1)}`, rows: [] }),
    write: (n: number) =>
      pick(n)?.name.startsWith(PREPARED) === false && pick(n).rows.push((drawn += 1)),
    prepare: (n: number) =>
      pick(n)?.name.startsWith(PREPARED) === false && (pick(n).name = PREPARED + (named += 1)),
    commit: (n: number) => pick(n) && visible.push(...open.splice(n % open.length, 1)[0].rows),
    insert: () => visible.push((drawn += 1)),
    wait: (n: number) => (nowMs += (n * GRACE_MS) / 4),
    read() {
      const seen = {
        last: placeOf(sorted().at(-1)),
        nowMs,
        running: names(false),
        prepared: names(true),
      };
      cursor = applyObservation(cursor, seen);
      const page = sorted()
        .filter((row) => row > Number(cursor.readTo?.position ?? 0))
        .slice(0, PAGE);
      reads.push(...page);
      cursor = {
        ...cursor,
        readTo: placeOf(page.at(-1)) ?? cursor.readTo,
        isBehind: page.length === PAGE,
      };
    },
  };
  function settle() {
    do {
      steps.wait(4);
      steps.read();
    } while (cursor.isBehind || cursor.settling || cursor.owed);
  }
  return { steps, settle, open, reads, sorted };
}

test('every committed row is read, in whatever order transactions write, prepare and commit', () => {
  const names = ['begin', 'write', 'write', 'prepare', 'commit', 'insert', 'wait', 'read', 'read'];
  const steps = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(8)), {
    maxLength: 120,
    size: 'max',
  });
  const property = fc.property(steps, (script) => {
    const world = createWorld();
    for (const [name, n] of script) world.steps[name](n);
    while (world.open.length > 0) world.steps.commit(0);
    world.settle();
    expect(new Set(world.reads)).toEqual(new Set(world.sorted()));
  });
  holds(property, 2000);
});

test('in a busy database a backlog is read about once, and an idle table not at all', () => {
  const { steps, settle, reads } = createWorld();
  for (let n = 0; n < 300; n += 1) steps.insert();
  const busyRead = () => {
    steps.commit(0);
    steps.begin();
    steps.wait(1);
    steps.read();
  };
  for (let n = 0; n < 110; n += 1) busyRead();
  expect(new Set(reads).size).toBe(300);
  expect(reads.length).toBeLessThan(330);

  settle();
  reads.length = 0;
  for (let n = 0; n < 20; n += 1) busyRead();
  expect(reads).toEqual([]);
});
