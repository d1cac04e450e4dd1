import { isUnknown, type Findings } from '../history';
import type { Decision } from '../operator';
import type { Fate } from '../plan';
import type { Tally } from '../storm';

export function* checkAudit({ chain, decisions, audited }: Findings): Iterable<string> {
  if (!chain.ok) yield `The chain does not verify: ${JSON.stringify(chain)}`;
  const nameOf = ({ action, batchId }: Decision): string => `${action} of batch ${batchId}`;
  const records = new Map<string, number>();
  for (const name of audited.map(nameOf)) records.set(name, (records.get(name) ?? 0) + 1);
  for (const name of decisions.map(nameOf)) {
    const left = records.get(name) ?? 0;
    if (left === 0) yield `${name} was acknowledged, and has no record`;
    else records.set(name, left - 1);
  }
}

const UNKNOWN = 'recorded as an unknown outcome';
const STOOD = 'its status was recorded';
const RECEIVER_FAULTS: [Fate, string, string][] = [
  ['hang', 'receiver hung', UNKNOWN],
  ['drop', 'reply dropped after commit', UNKNOWN],
  ['drip', 'reply dripped', STOOD],
  ['endless', 'reply without end', STOOD],
  ['refuse', 'reply of 429 or 500', STOOD],
  ['outage', '503 past the last attempt', STOOD],
  ['reject', 'reply of 422', STOOD],
];

/** The faults that were aimed at Nixie, and those of the receiver. */
export function tallyFaults({ tallies, arrivals, attemptOf }: Findings): Tally[] {
  const ofReceiver = RECEIVER_FAULTS.map(([fate, name, effect]) => {
    const struck = arrivals.filter(({ conduct }) => conduct === fate);
    const felt = struck.filter((arrival) => {
      const attempt = attemptOf.get(arrival);
      return attempt && (effect === UNKNOWN ? isUnknown(attempt) : attempt.status !== null);
    });
    return { name, effect, struck: struck.length, felt: felt.length };
  });
  return [...tallies, ...ofReceiver];
}

export function* checkFaults(findings: Findings): Iterable<string> {
  for (const { name, felt } of tallyFaults(findings)) {
    if (felt === 0) yield `“${name}” never had an effect, so this run says nothing of it`;
  }
}
