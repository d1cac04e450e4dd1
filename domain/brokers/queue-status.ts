import { formatNumber, plural } from '../common/format';
import { hasDeadLetterWord } from './queue-choice';
import type { QueueStatus } from './replies';

export function isLost({ health }: QueueStatus): boolean {
  return health === 'failing' || health === 'silent';
}

export function isReading({ health }: Pick<QueueStatus, 'health'>): boolean {
  return health === 'healthy' || health === 'incomplete';
}

function rank(queue: QueueStatus): number {
  if (isLost(queue)) return 0;
  if (queue.health === 'passed_over') return hasDeadLetterWord(queue.name) ? 2 : 4;
  return queue.health === 'incomplete' ? 1 : 3;
}

/** Those that need attention first, and the work queues that a pattern leaves alone last. */
export function rankQueues(queues: QueueStatus[]): QueueStatus[] {
  return queues.toSorted((a, b) => rank(a) - rank(b));
}

/** `40 queues, 1 failing, 2 more passed over`. */
export function describeQueues(queues: QueueStatus[], noun: string): string {
  const passedCount = queues.filter(({ passedOver }) => passedOver !== null).length;
  const lostCount = queues.filter(isLost).length;
  const parts = [
    plural(queues.length - passedCount, noun),
    lostCount > 0 && `${formatNumber(lostCount)} failing`,
    passedCount > 0 && `${formatNumber(passedCount)} more passed over`,
  ];
  return parts.filter(Boolean).join(', ');
}
