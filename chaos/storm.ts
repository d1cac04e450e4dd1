import { setTimeout as delay } from 'node:timers/promises';
import { BRIEF_FAULTS, LONG_FREEZE, type Fault } from './faults';
import { startOperator, type Decision } from './operator';
import type { Rig } from './rig';
import type { Wave } from './sender';

export interface Tally {
  name: string;
  effect: string;
  struck: number;
  felt: number;
}

export interface Storm {
  tallies: Tally[];
  decisions: Decision[];
}

const FAULTS = [LONG_FREEZE, ...BRIEF_FAULTS];
const EVENTS_PER_ROUND = 8000;
/** With fewer, a wave would be over before its fault struck. */
export const FEWEST_EVENTS = 1600;
const MOST_EXTRA_STRIKES = 10;
const EXTRA_WAVE_SIZE = 200;
/** Well past a claim's expiry and the eviction of a stalled transaction. */
const STUCK_AFTER_MS = 90_000;

/**
 * Each strike comes with a wave of events of its own, and not at a set time, so it meets traffic
 * however fast or slow the machine is.
 */
async function strikeAll(rig: Rig, events: number, say: (line: string) => void): Promise<Tally[]> {
  const { draw, sender } = rig;
  const tallies = FAULTS.map(({ name, effect }) => ({ name, effect, struck: 0, felt: 0 }));
  const tallyOf = (fault: Fault): Tally => tallies[FAULTS.indexOf(fault)];
  const rounds = Math.ceil(events / EVENTS_PER_ROUND);
  const waves = rounds * FAULTS.length;
  let waveCount = 0;

  function sendWave(): Wave {
    const sentBy = (count: number): number => Math.round((events * count) / waves);
    const size = waveCount < waves ? sentBy(waveCount + 1) - sentBy(waveCount) : EXTRA_WAVE_SIZE;
    waveCount += 1;
    return sender.sendWave(size, 0.1 + 0.4 * draw('share', waveCount));
  }

  async function strike(fault: Fault, round: number, wave: Wave): Promise<void> {
    await wave.underWay;
    const outcome = await fault.strike({ rig, wave, round, luck: draw('luck', fault.name, round) });
    if (outcome !== 'missed') tallyOf(fault).struck += 1;
    if (outcome === 'felt') tallyOf(fault).felt += 1;
    await wave.done;
    say(`${sender.acknowledged.length} events acknowledged; ${fault.name}: ${outcome}`);
  }

  async function strikeInTurn(round: number, first: Wave): Promise<void> {
    const turnOf = ({ name }: Fault): number => draw('turn', name, round);
    await first.done;
    for (const fault of BRIEF_FAULTS.toSorted((a, b) => turnOf(a) - turnOf(b))) {
      await strike(fault, round, sendWave());
    }
  }

  for (let round = 0; round < rounds; round += 1) {
    say(`Round ${round + 1} of ${rounds}`);
    const first = sendWave();
    await Promise.all([strike(LONG_FREEZE, round, first), strikeInTurn(round, first)]);
  }
  for (const fault of FAULTS) {
    for (let extra = 0; extra < MOST_EXTRA_STRIKES && tallyOf(fault).felt === 0; extra += 1) {
      await strike(fault, rounds + extra, sendWave());
    }
  }
  return tallies;
}

/** Ends when no work is left, or when it has stopped shrinking. The checks then say what is stuck. */
async function drain({ query }: Rig): Promise<void> {
  let least = Infinity;
  let shrankAt = Date.now();
  while (least > 0 && Date.now() - shrankAt < STUCK_AFTER_MS) {
    await delay(300);
    const [{ remaining }] = await query<{ remaining: number }>(`
      select ((select count(*) from deliveries)
        + (select count(*) from dead_letters where state = 'open' and category <> 'invalid_contract')
      )::int as remaining`);
    if (remaining < least) [least, shrankAt] = [remaining, Date.now()];
  }
}

/** Sends the events through the faults, lets Nixie finish in peace, and stops its workers. */
export async function runStorm(
  rig: Rig,
  events: number,
  say: (line: string) => void = () => {},
): Promise<Storm> {
  const operator = startOperator(rig);

  async function run(): Promise<Tally[]> {
    const tallies = await strikeAll(rig, events, say);
    operator.calmDown();
    say('The faults are over. Waiting for the last deliveries and replays…');
    await drain(rig);
    return tallies;
  }

  const [tallies] = await Promise.all([run().finally(operator.stop), operator.done]);
  await rig.fleet.stopWorkers();
  return { tallies, decisions: operator.decisions };
}
