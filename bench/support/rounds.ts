import { say } from '@/scripts/project.js';
import { figure } from './markdown';
import type { Tally } from './receiver';

/** Of an even number, the lower of the middle two. */
export function middleOf<Item>(items: Item[], valueOf: (item: Item) => number = Number) {
  return items.toSorted((a, b) => valueOf(a) - valueOf(b))[(items.length - 1) >> 1];
}

/** The cells for lost and repeated events. A run that lost any ends with a failure. */
export function losses(tallies: Pick<Tally, 'lost' | 'repeated'>[]) {
  const sum = (field: string) => tallies.reduce((total, tally) => total + tally[field], 0);
  if (sum('lost') !== 0) process.exitCode = 1;
  return [figure(sum('lost')), figure(sum('repeated'))];
}

export function summarise<Round extends { rate: number }>(name: string, rounds: Round[]) {
  return {
    name,
    rounds,
    median: middleOf(rounds, ({ rate }) => rate),
    rates: rounds.map(({ rate }) => figure(rate)).join('; '),
  };
}

/** Contestants take turns, so that a slow spell of the machine falls on all of them. */
export async function runRounds<Round extends { rate: number }>(
  count: number,
  contestants: Record<string, () => Promise<Round>>,
) {
  const results = Object.keys(contestants).map((name) => ({ name, rounds: [] as Round[] }));
  for (let n = 1; n <= count; n += 1) {
    for (const { name, rounds } of results) {
      rounds.push(await contestants[name]());
      say(
        `${name}, round ${n}: ${figure(rounds.at(-1).rate, rounds.at(-1).rate < 10 ? 2 : 0)} a second`,
      );
    }
  }
  return results.map(({ name, rounds }) => summarise(name, rounds));
}
