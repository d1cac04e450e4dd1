'use client';

import {
  Ban,
  CalendarClock,
  CircleCheck,
  CircleDashed,
  CircleX,
  Hourglass,
  LoaderCircle,
  Pause,
  Play,
  Stamp,
  TriangleAlert,
  Undo2,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { useNow } from '@/components/ui/clock';
import type { Tone } from '@/components/ui/tone';
import type { BatchStatus } from '@/domain/batches/batch';
import { waitOf } from '@/domain/batches/pace-words';
import type { Batch } from '@/domain/batches/replies';

export const STATUS_LOOK: Record<BatchStatus, { label: string; tone: Tone; icon: LucideIcon }> = {
  preparing: { label: 'Preparing', tone: 'neutral', icon: LoaderCircle },
  holding: { label: 'Submitting', tone: 'accent', icon: LoaderCircle },
  stopping: { label: 'Stopping', tone: 'neutral', icon: LoaderCircle },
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

export const WAIT_LOOK = {
  start: { label: 'Scheduled', tone: 'accent', icon: CalendarClock },
  recovery: { label: 'Awaiting recovery', tone: 'warning', icon: Hourglass },
} as const;

/** Green is kept for a batch that did something which stands, and in which nothing failed. */
export function BatchStatusBadge(
  batch: Pick<
    Batch,
    'status' | 'total' | 'counts' | 'pace' | 'awaitingRecovery' | 'approval' | 'undoneCount'
  >,
): ReactNode {
  const { status, counts } = batch;
  const wait = waitOf(batch, useNow());
  const { label, ...look } = wait ? WAIT_LOOK[wait] : STATUS_LOOK[status];
  if (status === 'awaiting_approval' && batch.approval.blocked) {
    return (
      <Badge tone="danger" icon={TriangleAlert}>
        Needs an approver
      </Badge>
    );
  }
  if (status === 'finished' && batch.undoneCount > 0) {
    return (
      <Badge icon={Undo2}>{batch.undoneCount < counts.applied ? 'Partly undone' : 'Undone'}</Badge>
    );
  }
  const didNothing = counts.skipped > 0 && counts.skipped === batch.total;
  const troubled = status === 'finished' && (counts.failed + counts.unknown > 0 || didNothing);
  return <Badge {...(troubled ? { tone: 'warning', icon: TriangleAlert } : look)}>{label}</Badge>;
}
