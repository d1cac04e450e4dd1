'use client';

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { problemOf } from '@/components/api/client';
import { TrailLink } from '@/components/audit/trail-link';
import { ReadableBody } from '@/components/dead-letter/body-view';
import { Headers } from '@/components/dead-letter/versions';
import { auditHref } from '@/components/links/audit';
import { endpointHref } from '@/components/links/endpoints';
import { eventsHref } from '@/components/links/events';
import { eventKeyOf, useEvent } from '@/components/queries/events';
import { EraseEvent } from '@/components/retention/erase-event';
import { GoneNotice } from '@/components/retention/gone-notice';
import { Badge } from '@/components/ui/badge';
import { Callout } from '@/components/ui/callout';
import { Copyable } from '@/components/ui/copy-button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Section } from '@/components/ui/section';
import { ErrorState, Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { formatBytes, plural } from '@/domain/common/format';
import type { EventDetail } from '@/domain/events/replies';
import { DeliveryCard } from './delivery-card';

type Props = { event: EventDetail };

function Facts({ event }: Props): ReactNode {
  const { id, type, source, endpoint, time, orderingKey } = event;
  return (
    <Section title="Details">
      <DescriptionList>
        <Description term="Event id">
          <Copyable value={id} label="Copy the event id" />
        </Description>
        {source !== endpoint && (
          <Description term="Source">
            <ExactText>{source}</ExactText>
          </Description>
        )}
        {type && (
          <Description term="Type">
            <Link href={eventsHref({ type })} className="link">
              <ExactText>{type}</ExactText>
            </Link>
          </Description>
        )}
        <Description term="Endpoint">
          <Link href={endpointHref(endpoint)} className="link">
            {endpoint}
          </Link>
        </Description>
        {orderingKey && (
          <Description term="Ordering key">
            <ExactText>{orderingKey}</ExactText>
          </Description>
        )}
        {time && (
          <Description term="Happened">
            <Time at={time} exact />
          </Description>
        )}
        <Description term="Received">
          <Time at={event.receivedAt} exact />
        </Description>
      </DescriptionList>
    </Section>
  );
}

function Requests({ event: { requests, duplicateCount } }: Props): ReactNode {
  const repeats = `${plural(duplicateCount, 'duplicate')} acknowledged, and not delivered again.`;
  if (requests.length === 0) return null;
  const cut = requests.length <= duplicateCount ? ' The oldest are left out.' : '';
  return (
    <Section title="Requests" description={duplicateCount > 0 && repeats + cut}>
      <ol className="divide-y border-y">
        {requests.map(({ receivedAt, sizeBytes, duplicate, bodyDiffers, retryHeaders }, index) => (
          <li key={index} className="py-2">
            <div className="flex items-center gap-2">
              {duplicate ? 'Duplicate' : 'Stored'}
              {bodyDiffers && <Badge tone="warning">Its body differed</Badge>}
              <span className="ml-auto text-xs text-ink-faint">
                {formatBytes(sizeBytes)} · <Time at={receivedAt} />
              </span>
            </div>
            {retryHeaders.map(([name, value], at) => (
              <p key={at} className="font-mono text-xs text-ink-faint">
                {name}: <ExactText>{value}</ExactText>
              </p>
            ))}
          </li>
        ))}
      </ol>
    </Section>
  );
}

function Body({ event: { key, payload, can, bodyGone, sizeBytes } }: Props): ReactNode {
  if (bodyGone) return <GoneNotice gone={bodyGone} sizeBytes={sizeBytes} />;
  if (payload.access === 'denied') {
    return <Callout icon={Lock}>Reading the body and headers needs the operator role.</Callout>;
  }
  return (
    <ReadableBody holder={{ path: `/events/${key}`, queryKey: eventKeyOf(key), payload, can }} />
  );
}

function Detail({ event }: Props): ReactNode {
  const { key } = event;
  return (
    <div className="grid grid-cols-1 gap-x-10 gap-y-6 xl:grid-cols-[minmax(0,1fr)_23rem]">
      <div className="flex flex-col gap-6">
        <Section title="Deliveries">
          {event.deliveries.map((delivery) => (
            <DeliveryCard key={delivery.destination} eventKey={key} delivery={delivery} />
          ))}
        </Section>
        <Section title="Body" actions={<EraseEvent event={event} />}>
          <Body event={event} />
        </Section>
        <Headers item={event} />
      </div>
      <div className="flex flex-col gap-6">
        <Facts event={event} />
        <Requests event={event} />
      </div>
    </div>
  );
}

export function EventView({ eventKey }: { eventKey: string }): ReactNode {
  const query = useEvent(eventKey);
  const { data, error } = query;
  // Someone whose role was taken away must not go on seeing what was loaded before.
  const forbidden = problemOf(error)?.code === 'forbidden';
  const event = !forbidden && data;
  return (
    <>
      <PageHeader
        crumbs={[{ href: eventsHref(), label: 'Events' }]}
        title={event ? <ExactText>{event.id}</ExactText> : `Event ${eventKey}`}
        actions={
          event && (
            <TrailLink
              href={auditHref({ eventId: event.id })}
              teams={event.deliveries.map(({ owner }) => owner)}
            />
          )
        }
      />
      <PageBody>
        {data && error && !forbidden && (
          <Callout tone="warning">This may be out of date: {error.message}</Callout>
        )}
        {forbidden ? (
          <ErrorState error={error} />
        ) : (
          <Loaded query={query} rows={10}>
            {(event) => <Detail event={event} />}
          </Loaded>
        )}
      </PageBody>
    </>
  );
}
