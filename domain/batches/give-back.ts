import { BROKER_KINDS } from '../brokers/registry';
import { invalidField } from '../common/problem';
import { DEFAULT_PACE, type Pace } from './batch';
import type { ReturnTarget } from './replies';

/** Only its rate can be chosen. It pauses at the broker's first fault. */
export const GIVE_BACK_PACE: Pace = {
  ...DEFAULT_PACE,
  ratePerSecond: 100,
  canary: 0,
  ramp: false,
  pauseAboveFailureRate: 0,
};

export function requireGiveBackPace(pace: Pace): void {
  const names = Object.keys(pace) as (keyof Pace)[];
  const other = names.find(
    (name) => name !== 'ratePerSecond' && pace[name] !== GIVE_BACK_PACE[name],
  );
  if (other) throw invalidField(`pace.${other}`, 'Giving back has a rate, and no other pace');
}

/** What a give-back does, beyond where its messages go. */
export function explainGiveBack(targets: ReturnTarget[]): string[] {
  const kinds = [...new Set(targets.map(({ kind }) => kind))];
  if (kinds.length === 0) return [];
  return [
    'Each item goes to the end of its dead letter queue, with the body and headers that it was first collected with, and is resolved as given back. No consumer of its origin gets it.',
    ...kinds.flatMap((kind) => BROKER_KINDS[kind].giveBack?.text ?? []),
  ];
}
