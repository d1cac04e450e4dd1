'use client';

import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { ExactText } from '@/components/ui/exact-text';
import { canAnywhere } from '@/domain/access/abilities';
import type { EventDetail } from '@/domain/events/replies';
import { DecisionButton } from './decision-button';

export function EraseEvent({ event }: { event: EventDetail }): ReactNode {
  const isDone = event.bodyGone?.cause === 'erased' && !event.can.erase.allowed;
  if (!canAnywhere(useMe(), 'configure') || isDone) return null;
  return (
    <DecisionButton
      danger
      path={`/events/${event.key}/erase`}
      icon={Eraser}
      permission={event.can.erase}
      label="Erase"
      title={
        <>
          Erase event <ExactText>{event.id}</ExactText>
        </>
      }
      description="Its body, headers and error text are removed at every destination, with those of its dead letters. It can then not be delivered again. Its reference, hash and history stay."
      confirm="Erase for good"
    />
  );
}
