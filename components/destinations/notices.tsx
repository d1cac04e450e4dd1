import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { formatNumber } from '@/domain/common/format';
import { SENSITIVITY_LABEL } from '@/domain/destinations/delivery-policy';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { AddressWanted } from './address-wanted';
import { ArchivedNotice } from './archived-notice';
import { BackToSteps } from './back-to-steps';
import type { Command } from './reason-dialog';

interface Props {
  destination: DestinationDetail;
  onCommand: (command: Command) => void;
}

/** What is unusual about a destination now, and the way out of it. */
export function Notices({ destination, onCommand }: Props): ReactNode {
  const { pausedAt, holdUntil, itemsAbove, liveBatches, can } = destination;
  const above = formatNumber(itemsAbove.count, itemsAbove.capped);
  const isArchived = destination.archivedAt !== null;
  const isUnused = destination.openCount === 0 && destination.lastSuccessAt === null;
  return (
    <>
      {isArchived && <ArchivedNotice destination={destination} />}
      {!isArchived && destination.unroutedFrom !== null && (
        <Callout
          tone="warning"
          title={`Messages from ${destination.unroutedFrom} that name no origin`}
        >
          They may belong to different queues, and an address here sends every one of them to the
          same place.{' '}
          <Link
            href={deadLettersHref(`destination:${destination.slug} state:open`)}
            className="link"
          >
            Move them to their own destinations
          </Link>{' '}
          unless that is right.
        </Callout>
      )}
      {!isArchived && destination.placeholder && destination.unroutedFrom === null && (
        <AddressWanted destination={destination} />
      )}
      {!isArchived && isUnused && <BackToSteps />}
      {!isArchived && pausedAt && (
        <Callout tone="warning" title="Sending is paused">
          It was paused <Time at={pausedAt} />. Failures are still stored.{' '}
          {liveBatches.replays > 0 && (
            <Link href="/batches" className="link">
              Replays are waiting.
            </Link>
          )}
        </Callout>
      )}
      {holdUntil && (
        <Callout
          tone="warning"
          title="The receiver asked Nixie to wait"
          action={
            !pausedAt && (
              <Button size="sm" permission={can.pause} onClick={() => onCommand('resume')}>
                Resume now
              </Button>
            )
          }
        >
          Its Retry-After holds all sending until <Time at={holdUntil} exact />.
        </Callout>
      )}
      {itemsAbove.count > 0 && (
        <Callout
          title={`${above} stored ${itemsAbove.count === 1 ? 'item is' : 'items are'} more sensitive than new ones would be`}
          action={
            <Button size="sm" permission={can.configure} onClick={() => onCommand('lower-items')}>
              Lower to{' '}
              {destination.sensitivityRules.length > 0
                ? 'today’s rules'
                : SENSITIVITY_LABEL[destination.sensitivity].toLowerCase()}
            </Button>
          }
        >
          Items keep their masks and their need for approval until an admin lowers them too.
        </Callout>
      )}
      {destination.reindexing && (
        <Callout>Payload search is off here while its index is rebuilt for the new masks.</Callout>
      )}
    </>
  );
}
