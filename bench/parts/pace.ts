import { numbers } from '../support/events';
import { figure, printHeading, printTable, verdict } from '../support/markdown';
import { untilDone, withNixie, type Engine } from '../support/nixie';
import { losses } from '../support/rounds';
import type { Bench } from '../support/start';

const RATES = [10, 100, 1000];
const SECONDS = 10;
const WORKERS = 3;
const OVERALL_SHARE = 0.05;
const BURST_SHARE = 0.1;

/** The most receipts in any sliding second. */
function countBusiestSecond(times: number[]) {
  let busiest = 0;
  let first = 0;
  times.forEach((at, last) => {
    while (at - times[first] >= 1000) first += 1;
    busiest = Math.max(busiest, last - first + 1);
  });
  return busiest;
}

/** The embedded database has one process. On PostgreSQL the workers are apart from the web process. */
export function printPace(bench: Bench, engine: Engine) {
  const role = engine === 'PostgreSQL' ? 'web' : undefined;
  return withNixie(bench, { engine, role }, async ({ store, operator }) => {
    if (role) await Promise.all(numbers(0, WORKERS).map(() => store.start('worker')));
    const rows = [];
    let reported = 0;
    for (const rate of RATES) {
      const count = rate * Math.max(2, bench.size(SECONDS));
      await operator.report(numbers(reported, count));
      reported += count;
      const batch = await operator.preview(rate);
      await store.settle();
      await operator.submit(batch);
      await bench.receiver.waitFor(count);
      await untilDone(() => operator.isFinished(batch));

      const tally = await bench.receiver.take(count);
      const reached = ((count - 1) * 1000) / (tally.times.at(-1) - tally.times[0]);
      const busiest = countBusiestSecond(tally.times);
      const allowed = rate + Math.max(1, rate * BURST_SHARE);
      const isMet = Math.abs(reached / rate - 1) <= OVERALL_SHARE && busiest <= allowed;
      rows.push([
        figure(rate),
        figure(reached, 1),
        figure(busiest),
        ...losses([tally]),
        `within ${OVERALL_SHARE * 100}%; at most ${figure(allowed)} in a second`,
        verdict(isMet),
      ]);
    }
    printTable(
      ['Asked, a second', 'Reached', 'Busiest second', 'Lost', 'Repeated', 'Target', 'Result'],
      rows,
    );
  });
}

export function measurePace(bench: Bench) {
  printHeading(`Pace, with ${WORKERS} workers`);
  return printPace(bench, 'PostgreSQL');
}
