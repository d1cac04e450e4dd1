import { setTimeout as delay } from 'node:timers/promises';
import { atMost, figure, printHeading, printTable, verdict } from '../support/markdown';
import { untilDone, type Store } from '../support/nixie';
import type { Reader } from '../support/reads';
import { losses, middleOf } from '../support/rounds';
import { timed } from '../support/sample';
import type { Bench } from '../support/start';
import { childrenOf, megabytesOf, watchMemory } from '../support/usage';

const MOST_MB = 500;
/** Flat: the second half of the replay peaks no higher than this times the first. */
const FLAT = 1.1;
const SLOWDOWN = 3;
const BETWEEN_READS_MS = 100;
const SENDING = 'Nixie, the process that sends';
const WEB = 'Nixie, a `--role web` process';
const BACKEND = 'PostgreSQL, its largest process';

/** Makes each read in turn, at each server in turn, until the work ends. */
async function readDuring(readers: Reader[], work: Promise<unknown>) {
  const reads = readers.flatMap((reader) =>
    reader.reads.map(({ name, path }) => ({
      reader,
      name,
      sample: timed(() => reader.operator.get(path)),
      samples: [] as number[],
    })),
  );
  const ended = work.then(() => true);
  for (let n = 0; !(await Promise.race([ended, delay(BETWEEN_READS_MS)])); n += 1) {
    const { sample, samples } = reads[n % reads.length];
    samples.push(await sample());
  }
  return reads;
}

function printReads(reads: Awaited<ReturnType<typeof readDuring>>, sending: Reader) {
  printHeading('Reads during that replay');
  printTable(
    ['Read', 'At', 'At rest, ms', 'Median, ms', 'Slowest, ms', 'Slower by', 'Target', 'Result'],
    reads
      .filter(({ samples }) => samples.length > 0)
      .map(({ reader, name, samples }) => [
        name,
        reader === sending ? 'the process that sends' : 'a web process',
        ...[reader.ms[name], middleOf(samples), Math.max(...samples)].map((ms) => figure(ms, 1)),
        ...atMost(middleOf(samples) / reader.ms[name], SLOWDOWN),
      ]),
  );
}

function printMemory(steps: Record<string, Awaited<ReturnType<typeof watchMemory>>>) {
  const rows = steps.replay.memory.map(({ name, byQuarter }, at) => {
    const quarters = Object.values(steps).map(({ memory }) => memory[at].byQuarter);
    const peak = Math.max(...quarters.flat());
    const isFlat = Math.max(...byQuarter.slice(2)) <= FLAT * Math.max(...byQuarter.slice(0, 2));
    return [
      name,
      ...quarters.map((each) => each.map((mb) => figure(mb)).join(', ')),
      figure(peak),
      name === BACKEND ? `under ${MOST_MB}` : `under ${MOST_MB}, and flat`,
      verdict(peak < MOST_MB && (isFlat || name === BACKEND)),
    ];
  });
  const head = Object.keys(steps).map((step) => `MB by quarter: ${step}`);
  printTable(['Process', ...head, 'Peak', 'Target', 'Result'], rows);
}

/** Replays the whole store as one batch. `sending` previews, submits and sends it; `web` only reads. */
export async function printLargeBatch(
  bench: Bench,
  { store, total, sending, web }: { store: Store; total: number; sending: Reader; web: Reader },
) {
  const { operator } = sending;
  const gauges = {
    [SENDING]: () => megabytesOf(sending.server.pid),
    [WEB]: () => megabytesOf(web.server.pid),
    [BACKEND]: () =>
      Math.max(...childrenOf(bench.postgres.pid).map((pid) => megabytesOf(pid, 'RssAnon'))),
  };
  const preview = await watchMemory(gauges, () => operator.preview());
  const submit = await watchMemory(gauges, () => operator.submit(preview.result));
  const replay = await watchMemory(gauges, async () => {
    const reads = await readDuring([sending, web], bench.receiver.waitFor(total));
    await untilDone(() => operator.isFinished(preview.result));
    return reads;
  });

  printHeading(`A batch of ${figure(total)}`);
  printTable(
    ['Preview, s', 'Submit, s', 'Replay, s', 'A second', 'Lost', 'Repeated', 'Bytes each, after'],
    [
      [
        ...[preview, submit, replay].map(({ seconds }) => figure(seconds, 1)),
        figure(total / replay.seconds),
        ...losses([await bench.receiver.take(total)]),
        figure((await store.readBytes()) / total),
      ],
    ],
  );
  printMemory({ preview, submit, replay });
  printReads(replay.result, sending);
}
