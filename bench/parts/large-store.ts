import { atLeast, atMost, figure, printHeading, printTable, times } from '../support/markdown';
import { withNixie } from '../support/nixie';
import { grow, LISTS, SMALLEST_STORE, startAndRead, SUMS } from '../support/reads';
import type { Bench } from '../support/start';
import { printConsole, timeConsole } from './console';
import { readFailedJobs } from './failed-jobs';
import { printLargeBatch } from './large-batch';

const SIZES = [100_000, 1_000_000];
const GROWTH = 2;
const TARGETS = { list: 10, groupBy: 25 };

type Times = Record<string, number>;
type Peer = Awaited<ReturnType<typeof readFailedJobs>>;

/** The dashboard's page for one queue has no count and no search, so the API has no target against it. */
function printBesidePeer(api: Times, peer: Peer | undefined) {
  function rowsOf(ours: Times, rival: string, theirs: Times = {}, target?: number) {
    return Object.entries(ours).map(([name, ms]) => [
      name,
      figure(ms, 1),
      rival,
      figure(theirs[name], 1),
      ...(target ? atLeast(theirs[name] / ms, target) : [times(theirs[name] / ms)]),
    ]);
  }
  const only = (ours: Times, names: string[]) =>
    Object.fromEntries(names.map((name) => [name, ours[name]]));
  const [jobsPage, queuePage] = ['pg-boss dashboard, Jobs', 'pg-boss dashboard, one queue'];

  printTable(
    ['Read', 'Nixie, ms', 'Peer', 'Peer, ms', 'Faster by', 'Target', 'Result'],
    [
      ...rowsOf(only(api, LISTS), jobsPage, peer?.jobs, TARGETS.list),
      ...rowsOf(only(api, SUMS), '`GROUP BY`', peer?.groupBy, TARGETS.groupBy),
      ...rowsOf(only(api, Object.keys(peer?.queue ?? {})), queuePage, peer?.queue),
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
    printBesidePeer(sending.ms, peer);
    const bytes = (await store.readBytes()) / total;
    const peerBytes = peer ? `, and a failed job ${figure(peer.bytes)}` : '';
    console.log(`On disk a dead letter takes ${figure(bytes)} bytes${peerBytes}.\n`);

    printConsole(pages, peer?.rendered);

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
