import { signIn } from '@/e2e/support/browser';
import { ADMIN } from '@/test/support/process';
import { orderOf } from '../seed';
import { timePages } from '../support/browser';
import { atLeast, atMost, figure, printHeading, printTable, times } from '../support/markdown';
import { withNixie } from '../support/nixie';
import {
  FIND,
  FIRST,
  grow,
  LISTS,
  SMALLEST_STORE,
  SOUGHT,
  startAndRead,
  SUMS,
} from '../support/reads';
import type { Bench } from '../support/start';
import { readFailedJobs } from './failed-jobs';
import { printLargeBatch } from './large-batch';

const SIZES = [100_000, 1_000_000];
const GROWTH = 2;
const TARGETS = { list: 10, groupBy: 25, rendered: 1 };

type Times = Record<string, number>;
type Peer = Awaited<ReturnType<typeof readFailedJobs>>;

function timeConsole(url: string) {
  return timePages({
    url,
    rowSelector: '[data-row-link]',
    paths: { [FIRST]: '/dead-letters', [FIND]: `/dead-letters?q=${orderOf(SOUGHT)}` },
    prepare: (page) => signIn(page, ADMIN),
  });
}

/** The dashboard's page for one queue has no count and no search, so no target is set against it. */
function printBesidePeer(api: Times, rendered: Times, peer: Peer | undefined) {
  function rowsOf(ours: Times, how: string, rival: string, theirs: Times = {}, target?: number) {
    return Object.entries(ours).map(([name, ms]) => [
      `${name}, ${how}`,
      figure(ms, 1),
      rival,
      figure(theirs[name], 1),
      ...(target ? atLeast(theirs[name] / ms, target) : [times(theirs[name] / ms)]),
    ]);
  }
  const only = (ours: Times, names: string[]) =>
    Object.fromEntries(names.map((name) => [name, ours[name]]));
  const [jobsPage, queuePage] = ['pg-boss dashboard, Jobs', 'pg-boss dashboard, one queue'];
  const besideQueue = (ours: Times, how: string, theirs: Times = {}) =>
    rowsOf(only(ours, Object.keys(theirs)), how, queuePage, theirs);

  printTable(
    ['Read', 'Nixie, ms', 'Peer', 'Peer, ms', 'Faster by', 'Target', 'Result'],
    [
      ...rowsOf(only(api, LISTS), 'by API', jobsPage, peer?.jobs.api, TARGETS.list),
      ...rowsOf(rendered, 'rendered', jobsPage, peer?.jobs.rendered, TARGETS.rendered),
      ...rowsOf(only(api, SUMS), 'by API', '`GROUP BY`', peer?.groupBy, TARGETS.groupBy),
      ...besideQueue(api, 'by API', peer?.queue.api),
      ...besideQueue(rendered, 'rendered', peer?.queue.rendered),
    ],
  );
}

export async function measureLargeStore(bench: Bench) {
  const [fewer, total] = SIZES.map((size) => Math.max(SMALLEST_STORE, bench.size(size)));
  const peer = bench.peersNode ? await readFailedJobs(bench, total) : undefined;

  await withNixie(bench, { engine: 'PostgreSQL' }, async ({ store, server }) => {
    await server.stop();
    await grow(store, fewer);
    const before = await startAndRead(bench, store, fewer);
    await before.server.stop();
    await grow(store, total);
    const sending = await startAndRead(bench, store, total);
    const pages = await timeConsole(sending.server.url);

    printHeading(`Reads of ${figure(total)} dead letters`);
    printBesidePeer(sending.ms, pages.ms, peer);
    const bytes = (await store.readBytes()) / total;
    const peerBytes = peer ? `, and a failed job ${figure(peer.bytes)}` : '';
    console.log(`Pages were rendered in Chromium ${pages.version}.`);
    console.log(`On disk a dead letter takes ${figure(bytes)} bytes${peerBytes}.\n`);

    printHeading('Growth');
    printTable(
      ['Read', `${figure(fewer)}, ms`, `${figure(total)}, ms`, 'Slower by', 'Target', 'Result'],
      Object.entries(sending.ms).map(([name, ms]) => [
        name,
        figure(before.ms[name], 1),
        figure(ms, 1),
        ...atMost(ms / before.ms[name], GROWTH),
      ]),
    );

    const web = await startAndRead(bench, store, total, 'web');
    await printLargeBatch(bench, { store, total, sending, web });
  });
}
