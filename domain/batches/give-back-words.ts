import { BROKER_KINDS } from '../brokers/registry';
import { GIVE_BACK_EFFECT } from './give-back-effect';
import type { ReturnTarget } from './replies';

/** What each kind of broker does with a message that is given back. */
export function explainBrokers(targets: ReturnTarget[]): string[] {
  const kinds = [...new Set(targets.map(({ kind }) => kind))];
  return kinds.flatMap((kind) => BROKER_KINDS[kind].giveBack?.text ?? []);
}

/** What a give-back does, beyond where its messages go. */
export function explainGiveBack(targets: ReturnTarget[]): string[] {
  return targets.length === 0 ? [] : [GIVE_BACK_EFFECT, ...explainBrokers(targets)];
}
