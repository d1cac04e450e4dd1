import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleX,
  Hourglass,
  Pause,
  Play,
  Stamp,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import type { Batch, BatchStatus } from '@/domain/batch';

export const STATUS_LOOK: Record<BatchStatus, { label: string; tone: Tone; icon: LucideIcon }> = {
  draft: { label: 'Preview', tone: 'neutral', icon: CircleDashed },
  awaiting_approval: { label: 'Awaiting approval', tone: 'warning', icon: Stamp },
  running: { label: 'Running', tone: 'accent', icon: Play },
  paused: { label: 'Paused', tone: 'warning', icon: Pause },
  finished: { label: 'Finished', tone: 'success', icon: CircleCheck },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: Ban },
  rejected: { label: 'Rejected', tone: 'danger', icon: CircleX },
  voided: { label: 'Voided', tone: 'danger', icon: Ban },
  expired: { label: 'Expired', tone: 'neutral', icon: Hourglass },
};

/** Green is kept for a batch in which nothing failed. */
export function BatchStatusBadge({ status, counts }: Pick<Batch, 'status' | 'counts'>): ReactNode {
  const { label, ...look } = STATUS_LOOK[status];
  const troubled = status === 'finished' && counts.failed + counts.unknown > 0;
  return <Badge {...(troubled ? { tone: 'warning', icon: TriangleAlert } : look)}>{label}</Badge>;
}
