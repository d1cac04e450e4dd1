import {
  Check,
  CircleAlert,
  CircleCheck,
  CircleEllipsis,
  Clock,
  RefreshCw,
  Send,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { STATE_LOOK } from '@/components/ui/state-badge';
import type { EventState } from '@/domain/events/event-state';
import type { EventDelivery } from '@/domain/events/replies';

export const EVENT_STATE_LOOK: Record<
  EventState,
  { label: string; icon: LucideIcon; colour: string }
> = {
  waiting: { label: 'Waiting', icon: Clock, colour: 'text-ink-muted' },
  sending: { label: 'Sending', icon: Send, colour: 'text-accent' },
  retrying: { label: 'Retrying', icon: RefreshCw, colour: 'text-warning' },
  unconfirmed: { label: 'Unconfirmed', icon: CircleEllipsis, colour: 'text-unconfirmed' },
  accepted: { label: 'Accepted', icon: Check, colour: 'text-success' },
  confirmed: { label: 'Confirmed', icon: CircleCheck, colour: 'text-success' },
  dead_letter: { label: 'Dead letter', icon: CircleAlert, colour: 'text-danger' },
};

/** A dead letter that someone has dealt with no longer calls for attention. */
export function EventStateBadge({ delivery }: { delivery: EventDelivery }): ReactNode {
  const { state, deadLetter } = delivery;
  const look = EVENT_STATE_LOOK[state];
  const since = state === 'dead_letter' && deadLetter?.state !== 'open' && deadLetter?.state;
  const { icon, colour } = since ? STATE_LOOK[since] : look;
  return <Badge {...{ icon, colour }}>{since ? `${look.label}, ${since}` : look.label}</Badge>;
}
