import type { ReactNode } from 'react';
import { explainBrokers } from '@/domain/batches/give-back-words';
import type { ReturnTarget } from '@/domain/batches/replies';

export function GiveBackExplanation({ targets }: { targets: ReturnTarget[] }): ReactNode {
  return explainBrokers(targets).map((text) => <p key={text}>{text}</p>);
}
