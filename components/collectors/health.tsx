import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleX,
  EyeOff,
  Pause,
  Unplug,
} from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { isReading } from '@/domain/brokers/queue-status';
import type { QueueStatus } from '@/domain/brokers/replies';
import { formatNumber } from '@/domain/common/format';

/** A collector, or one of its queues. */
type Props = {
  collector: Pick<QueueStatus, 'health' | 'backlog'> & { queueStatuses?: QueueStatus[] };
};

const LOOKS: Record<QueueStatus['health'], ComponentProps<typeof Badge>> = {
  healthy: { tone: 'success', icon: CircleCheck, children: 'Collecting' },
  incomplete: { tone: 'warning', icon: EyeOff, children: 'Incomplete' },
  starting: { icon: CircleDashed, children: 'Connecting' },
  failing: { tone: 'danger', icon: CircleX, children: 'Failing' },
  silent: { tone: 'danger', icon: Unplug, children: 'Silent' },
  paused: { tone: 'warning', icon: Pause, children: 'Paused' },
  passed_over: { icon: CircleMinus, children: 'Passed over' },
};

export function CollectorBadge({ collector }: Props): ReactNode {
  return <Badge {...LOOKS[collector.health]} />;
}

/** Out of contact, the last count says nothing of what has come since, least of all when it was 0. */
export function Backlog({ collector }: Props): ReactNode {
  const { backlog, queueStatuses = [] } = collector;
  if (backlog !== null && isReading(collector)) return formatNumber(backlog);
  // Those of its queues that can be read have at least this many.
  const read = queueStatuses.filter(isReading);
  if (read.length > 0)
    return formatNumber(
      read.reduce((sum, one) => sum + (one.backlog ?? 0), 0),
      true,
    );
  return (
    <span className="whitespace-nowrap text-ink-faint">
      {backlog ? `Was ${formatNumber(backlog)}` : 'Unknown'}
    </span>
  );
}
