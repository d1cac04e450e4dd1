import type { ReactNode } from 'react';
import { eventHref } from '@/components/links/events';
import { Badge } from '@/components/ui/badge';
import { useNow } from '@/components/ui/clock';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { formatBytes, formatNumber, plural } from '@/domain/common/format';
import type { EventDelivery, ReceivedEvent } from '@/domain/events/replies';
import { EventStateBadge } from './state';

/** A shorter wait is over before it is read. */
const SOON_MS = 2000;

function Wait({ delivery }: { delivery: EventDelivery }): ReactNode {
  const now = useNow();
  const at = delivery.nextAttemptAt ?? delivery.holdUntil;
  if (delivery.pausedAt) return 'paused';
  return at && Date.parse(at) - now > SOON_MS ? <Time at={at} /> : null;
}

function Row({ event }: { event: ReceivedEvent }): ReactNode {
  const { key, id, type, deliveries, duplicateCount } = event;
  const eachDelivery = (draw: (delivery: EventDelivery) => ReactNode): ReactNode =>
    deliveries.map((delivery) => (
      <div key={delivery.destination} className="h-6 leading-6 whitespace-nowrap">
        {draw(delivery)}
      </div>
    ));
  return (
    <Tr className="*:h-8 *:py-1">
      <Td className="w-full max-w-0 sm:min-w-56">
        <div className="flex items-center gap-2">
          <Link
            data-row-link
            href={eventHref(key)}
            className="truncate font-mono text-xs leading-6 hover:underline"
          >
            <ExactText>{id}</ExactText>
          </Link>
          {duplicateCount > 0 && (
            <span className="flex max-sm:hidden">
              <Badge>{plural(duplicateCount, 'duplicate')}</Badge>
            </span>
          )}
        </div>
      </Td>
      <Td className="max-w-64 truncate max-sm:hidden">
        <ExactText>{type}</ExactText>
      </Td>
      <Td className="max-w-48 truncate text-ink-muted max-sm:hidden">{event.endpoint}</Td>
      <Td className="max-sm:hidden">{eachDelivery(({ destination }) => destination)}</Td>
      <Td>
        {eachDelivery((delivery) => (
          <span className="flex h-full items-center gap-2 text-xs text-ink-faint">
            <EventStateBadge delivery={delivery} />
            <Wait delivery={delivery} />
          </span>
        ))}
      </Td>
      <Td numeric className="max-sm:hidden">
        {eachDelivery(({ attemptCount }) => formatNumber(attemptCount))}
      </Td>
      <Td numeric className="whitespace-nowrap text-ink-muted max-sm:hidden">
        {formatBytes(event.sizeBytes)}
      </Td>
      <Td className="text-ink-muted">
        <Time at={event.receivedAt} />
      </Td>
    </Tr>
  );
}

export function EventRows({ events }: { events: ReceivedEvent[] }): ReactNode {
  return (
    <Table label="Events">
      <thead>
        <tr>
          <Th>Event</Th>
          <Th className="max-sm:hidden">Type</Th>
          <Th className="max-sm:hidden">Endpoint</Th>
          <Th className="max-sm:hidden">Destination</Th>
          <Th className="sm:min-w-48">State</Th>
          <Th numeric className="max-sm:hidden">
            Attempts
          </Th>
          <Th numeric className="max-sm:hidden">
            Size
          </Th>
          <Th>Received</Th>
        </tr>
      </thead>
      <tbody>
        {events.map((event) => (
          <Row key={event.key} event={event} />
        ))}
      </tbody>
    </Table>
  );
}
