import assert from 'node:assert/strict';
import { openStore } from '@/db/store';
import { say } from '@/scripts/project.js';
import { eventIdOf, orderOf, seedDeadLetters } from '../seed';
import { DESTINATION } from './events';
import { figure } from './markdown';
import { connect, type Operator, type Store } from './nixie';
import { takeMedians, timed } from './sample';
import type { Bench } from './start';

export const FIRST = 'First page';
export const DEEP = 'A page halfway down';
export const FIND = 'Find by a payload value';
export const GROUPS = 'Groups';
export const OVERVIEW = 'Overview of 7 days';
export const FACETS = 'Facets';
export const LISTS = [FIRST, DEEP, FIND];
export const SUMS = [GROUPS, OVERVIEW, FACETS];

/** The seed spreads its items evenly over twice this time. */
export const HALFWAY_DAYS = 14;
/** The item that is searched for, which is in a store of any size. */
export const SOUGHT = 1500;
export const SMALLEST_STORE = 2000;
const PAGE = 50;

/** Seeds while no server runs, since the embedded database has room for one process. */
export async function grow(store: Store, total: number) {
  say(`Growing the store to ${figure(total)} dead letters…`);
  const { db, close } = await openStore(store.location);
  await seedDeadLetters(db, { destination: DESTINATION, total }).finally(close);
  await store.settle();
}

/** Each read of a seeded store: its path, and whether an answer is right while nothing is replayed. */
async function listReads(operator: Operator, total: number) {
  const halfway = await operator.get(`/dead-letters?limit=1&q=before:${HALFWAY_DAYS}d`);
  const isFull = ({ items }) => items.length === PAGE;
  return [
    { name: FIRST, path: `/dead-letters?limit=${PAGE}`, isRight: isFull },
    {
      name: DEEP,
      path: `/dead-letters?limit=${PAGE}&cursor=${halfway.nextCursor}`,
      isRight: (page) =>
        isFull(page) && page.items[0].lastAttemptAt <= halfway.items[0].lastAttemptAt,
    },
    {
      name: FIND,
      path: `/dead-letters?limit=${PAGE}&q=${orderOf(SOUGHT)}`,
      isRight: ({ items }) => items.length === 1 && items[0].event.id === eventIdOf(SOUGHT),
    },
    {
      name: GROUPS,
      path: '/groups',
      isRight: ({ items }) => items.reduce((sum, { openCount }) => sum + openCount, 0) === total,
    },
    {
      name: OVERVIEW,
      path: '/overview?span=7d',
      isRight: ({ reported }) => reported.total.count > 0,
    },
    { name: FACETS, path: '/dead-letters/summary', isRight: (summary) => summary.total === total },
  ];
}

/** Starts a server on a seeded store and times its reads. The server is left running. */
export async function startAndRead(bench: Bench, store: Store, total: number, role?: 'web') {
  const server = await store.start(role);
  const operator = await connect(bench, server.url);
  const reads = await listReads(operator, total);
  const samplers = reads.map(({ name, path, isRight }) => {
    const check = (answer) => assert(isRight(answer), `${path} gave a wrong answer.`);
    return [name, timed(() => operator.get(path), check)];
  });
  return { server, operator, reads, ms: await takeMedians(Object.fromEntries(samplers)) };
}

export type Reader = Awaited<ReturnType<typeof startAndRead>>;
