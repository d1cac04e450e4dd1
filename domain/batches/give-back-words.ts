import { BROKER_KINDS } from '../brokers/registry';
import type { ReturnTarget } from './replies';

/** What a give-back does, beyond where its messages go. */
export function explainGiveBack(targets: ReturnTarget[]): string[] {
  const kinds = [...new Set(targets.map(({ kind }) => kind))];
  if (kinds.length === 0) return [];
  return [
    'Each item goes to the end of its dead letter queue, with the body and headers that it was first collected with, and is resolved as given back. No consumer of its origin gets it.',
    ...kinds.flatMap((kind) => BROKER_KINDS[kind].giveBack?.text ?? []),
  ];
}
