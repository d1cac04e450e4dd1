import { invalidField } from '../common/problem';
import { DEFAULT_PACE, type Pace } from './batch';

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
