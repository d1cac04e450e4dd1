import { AlarmClock, Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { PlaceholderNotice } from '@/components/destinations/placeholder-notice';
import { batchHref } from '@/components/links/batches';
import { groupHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { useBatches } from '@/components/queries/batches';
import { Badge, SensitivityBadge } from '@/components/ui/badge';
import { Callout } from '@/components/ui/callout';
import { CategoryBadge } from '@/components/ui/category-badge';
import { Copyable } from '@/components/ui/copy-button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { StateBadge } from '@/components/ui/state-badge';
import { Time } from '@/components/ui/time';
import { describeFailure, STOP_REASON_TEXT } from '@/domain/causes/category';
import { formatNumber } from '@/domain/common/format';
import type { Resolution } from '@/domain/events/dead-letter';
import type { DeliveryState } from '@/domain/events/replies';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { Actions, AssignKey } from './actions';
import { FailureMessage } from './failure';
import { TraceLinks } from './trace-links';

type Props = { item: DeadLetterDetail };

const RESOLUTION_TEXT: Record<Resolution, string> = {
  confirmed: 'The receiver confirmed that it processed this event.',
  accepted: 'The receiver accepted this event; processing is now its job.',
  already_processed: 'The receiver had already processed this event.',
  manual: 'Marked as dealt with outside Nixie.',
  given_back: 'Given back to its dead letter queue. It has not been processed.',
};

const DELIVERY_TEXT: Record<DeliveryState, string> = {
  blocked: 'Nixie’s turn: it waits for an earlier event with the same ordering key.',
  ready: 'Nixie’s turn: it is in line to be sent.',
  sending: 'Nixie’s turn: it is being sent.',
  retrying: 'Nixie’s turn: a send failed, and will be tried again.',
  unconfirmed: 'The receiver’s turn: it accepted the event, and has yet to confirm processing.',
};

/** That a batch was stopped says nothing of what is wrong with the item. */
function describeStop({ stopReason, category, status, timeline }: DeadLetterDetail): string {
  const latest = timeline.findLast((entry) => entry.kind === 'attempt')?.attempt;
  if (stopReason === 'reported' && latest?.via?.kind === 'file')
    return 'It had already failed when it was imported from a file.';
  const text = STOP_REASON_TEXT[stopReason];
  return stopReason === 'batch_stopped' ? `${describeFailure(category, status)}. ${text}` : text;
}

/** What a held item waits for. */
function Turn({ item: { batchId, destination, delivery } }: Props): ReactNode {
  const paused = useBatches({ status: 'paused', destination }).data?.some(
    ({ id }) => id === batchId,
  );
  const hasLeft = delivery?.state === 'sending' || delivery?.state === 'unconfirmed';
  if (paused && !hasLeft)
    return 'That batch is paused. Nothing happens to this item until someone resumes or cancels it.';
  return (
    <>
      {delivery
        ? DELIVERY_TEXT[delivery.state]
        : 'Nothing else can change it until that batch lets it go.'}
      {delivery?.nextAttemptAt && (
        <>
          {' '}
          The retry goes no sooner than <Time at={delivery.nextAttemptAt} exact />.
        </>
      )}
      {delivery?.confirmBy && (
        <>
          {' '}
          Without a confirmation it reopens <Time at={delivery.confirmBy} />, at{' '}
          <Time at={delivery.confirmBy} exact />.
        </>
      )}
    </>
  );
}

/** Where an item stands once it is no longer open. */
export function Standing({ item }: Props): ReactNode {
  const { state, resolution, batchId, bodyGone } = item;
  if (resolution)
    return (
      <Callout tone={resolution === 'given_back' ? 'neutral' : 'success'} title="Resolved">
        {RESOLUTION_TEXT[resolution]}
      </Callout>
    );
  if (state === 'discarded')
    return (
      <Callout title="Discarded">
        {bodyGone ? 'With no body, it cannot be restored.' : 'It is kept, and can be restored.'}
      </Callout>
    );
  if (!batchId) return null;
  return (
    <Callout
      tone="accent"
      title={
        <>
          Held by{' '}
          <Link href={batchHref(batchId)} className="link">
            batch {batchId}
          </Link>
        </>
      }
    >
      <Turn item={item} />
    </Callout>
  );
}

export function Summary({ item, hotkeys }: Props & { hotkeys: boolean }): ReactNode {
  const isOpen = item.state === 'open';
  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap gap-1.5">
        <StateBadge state={item.state} />
        {item.overdue && (
          <Badge tone="warning" icon={AlarmClock}>
            Overdue
          </Badge>
        )}
        {(item.legalHold ?? item.destinationLegalHold) && (
          <Badge tone="warning" icon={Scale}>
            Legal hold
          </Badge>
        )}
        <CategoryBadge category={item.category} />
        {item.sensitivity !== 'standard' && <SensitivityBadge sensitivity={item.sensitivity} />}
      </div>
      <div className="wrap-anywhere">
        <h2 className="text-base font-semibold">
          <ExactText>{item.cause}</ExactText>
        </h2>
        <p className="mt-0.5 text-ink-faint">
          <code className="text-xs">
            <ExactText>{item.event.id}</ExactText>
          </code>{' '}
          from <ExactText>{item.event.source}</ExactText> to {item.destination}
        </p>
      </div>
      <Standing item={item} />
      <PlaceholderNotice only={item.destination} />
      <Card className="flex flex-col gap-2.5 p-3!">
        <DescriptionList className="max-sm:grid-cols-1 max-sm:gap-y-0.5">
          <Description term="Why it stopped">{describeStop(item)}</Description>
          {isOpen && (
            <Description term="Next step">
              <b className="font-medium">{item.nextStep}</b>
            </Description>
          )}
          <TraceLinks links={item.traceLinks} />
        </DescriptionList>
        <FailureMessage item={item} />
      </Card>
      {item.state !== 'resolved' && item.hasUnknownOutcome && (
        <Callout tone="warning">
          An attempt had an unknown outcome, so the receiver may already have processed this event.
        </Callout>
      )}
      {item.state !== 'resolved' && <Actions item={item} hotkeys={hotkeys} />}
      {hotkeys && <AssignKey item={item} />}
    </div>
  );
}

export function Facts({ item }: Props): ReactNode {
  const { event, destination, groupId } = item;
  return (
    <Section title="Details">
      <DescriptionList>
        <Description term="Event id">
          <Copyable value={event.id} label="Copy the event id" />
        </Description>
        <Description term="Source">
          <Copyable value={event.source} label="Copy the source" />
        </Description>
        {event.type && (
          <Description term="Type">
            <code className="text-xs">
              <ExactText>{event.type}</ExactText>
            </code>
          </Description>
        )}
        {event.orderingKey && (
          <Description term="Ordering key">
            <Copyable value={event.orderingKey} label="Copy the ordering key" />
          </Description>
        )}
        {event.time && (
          <Description term="Event time">
            <Time at={event.time} exact />
          </Description>
        )}
        <Description term="Destination">
          <Link href={destinationHref(destination)} className="link">
            {destination}
          </Link>
          {item.movedFrom && <span className="text-ink-faint"> · moved from {item.movedFrom}</span>}
        </Description>
        <Description term="Owner">{item.owner}</Description>
        <Description term="Group">
          <Link href={groupHref(groupId)} className="link">
            Others with this cause
          </Link>
        </Description>
        <Description term="Attempts">{formatNumber(item.attemptCount)}</Description>
        <Description term="First attempt">
          <Time at={item.firstAttemptAt} exact />
        </Description>
        <Description term="Latest attempt">
          <Time at={item.lastAttemptAt} exact />
        </Description>
      </DescriptionList>
    </Section>
  );
}
