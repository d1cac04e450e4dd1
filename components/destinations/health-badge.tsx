import {
  Archive,
  CircleCheck,
  CircleDashed,
  CircleX,
  Hourglass,
  Pause,
  Unplug,
} from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Destination } from '@/domain/setup/destination-replies';

function lookOf(destination: Destination): ComponentProps<typeof Badge> {
  const { placeholder, pausedAt, holdUntil, lastSuccessAt, lastFailureAt } = destination;
  if (destination.archivedAt) {
    const tone = destination.openCount > 0 ? 'warning' : undefined;
    return { tone, icon: Archive, children: destination.mergedInto ? 'Merged' : 'Archived' };
  }
  if (placeholder) return { tone: 'warning', icon: Unplug, children: 'Needs an address' };
  if (pausedAt) return { tone: 'warning', icon: Pause, children: 'Paused' };
  if (holdUntil) return { tone: 'warning', icon: Hourglass, children: 'Asked to wait' };
  if (lastFailureAt && lastFailureAt > (lastSuccessAt ?? '')) {
    return { tone: 'danger', icon: CircleX, children: 'Last send failed' };
  }
  if (lastSuccessAt) return { tone: 'success', icon: CircleCheck, children: 'Last send worked' };
  return { icon: CircleDashed, children: 'Nothing sent yet' };
}

/** The one thing to know about a destination now. */
export function HealthBadge({ destination }: { destination: Destination }): ReactNode {
  return <Badge {...lookOf(destination)} />;
}
