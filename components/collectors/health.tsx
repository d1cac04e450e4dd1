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
import type { QueueStatus } from '@/domain/brokers/replies';
import { formatNumber } from '@/domain/common/format';

/** A collector, or one of its queues. */
type Props = { collector: Pick<QueueStatus, 'health' | 'backlog'> };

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
export function Backlog({ collector: { backlog, health } }: Props): ReactNode {
  if (backlog !== null && (health === 'healthy' || health === 'incomplete'))
    return formatNumber(backlog);
  return (
    <span className="whitespace-nowrap text-ink-faint">
      {backlog ? `Was ${formatNumber(backlog)}` : 'Unknown'}
    </span>
  );
}
