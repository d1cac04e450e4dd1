'use client';

import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { RestoreButton } from '@/components/archive/archive-menu';
import { ENDPOINTS_HREF } from '@/components/links/endpoints';
import { eventsHref } from '@/components/links/events';
import { useEndpoint } from '@/components/queries/endpoints';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { LastTime } from '@/components/ui/facts';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { formatDuration, formatNumber } from '@/domain/common/format';
import { signsTime, usesBearerSecret } from '@/domain/setup/endpoint';
import type { EndpointDetail } from '@/domain/setup/replies';
import { SENDERS, UNCONFIRMED } from '@/domain/setup/senders';
import { EndpointActions } from './actions';
import { ARCHIVE_KIND } from './archive-kind';
import { writeSource } from './form-values';
import { DestinationLinks, EndpointBadge } from './parts';
import { RefusalCounts } from './refusals';
import { Secrets } from './secrets';
import { SetUp } from './set-up';

type Props = { endpoint: EndpointDetail };

const FACTS = 'grid-cols-[7rem_minmax(0,1fr)]! gap-x-3!';

function Settings({ endpoint }: Props): ReactNode {
  const { scheme, idFrom, typeFrom } = endpoint;
  const identity =
    scheme === 'bearer' ? 'webhook-id, Idempotency-Key or /id' : SENDERS[scheme].identity;
  return (
    <Section title="Details">
      <DescriptionList className={FACTS}>
        <Description term="Sender">{SENDERS[scheme].name}</Description>
        <Description term="Destinations">
          <DestinationLinks slugs={endpoint.destinations} />
        </Description>
        <Description term="Latest event">
          <LastTime at={endpoint.lastEventAt} />
        </Description>
        <Description term="Duplicates by">{writeSource(idFrom) || identity}</Description>
        {typeFrom && <Description term="Type from">{writeSource(typeFrom)}</Description>}
        {signsTime(scheme) && (
          <Description term="Tolerance">{formatDuration(endpoint.toleranceMs)}</Description>
        )}
        <Description term="Most waiting">{formatNumber(endpoint.maxWaiting)}</Description>
      </DescriptionList>
    </Section>
  );
}

function SenderBehaviour({ endpoint }: Props): ReactNode {
  const facts = SENDERS[endpoint.scheme];
  return (
    <Section
      title="If Nixie does not answer"
      description="Until it gets a 202, the sender owns the event."
    >
      <DescriptionList className={FACTS}>
        <Description term="It retries">{facts.retries}</Description>
        <Description term="Success is">{facts.success}</Description>
        {!usesBearerSecret(endpoint.scheme) && (
          <>
            <Description term="It waits">{facts.timeout}</Description>
            <Description term="After that">{facts.givingUp}</Description>
          </>
        )}
      </DescriptionList>
      {Object.values(facts).join().includes(UNCONFIRMED) && (
        <p className="text-xs text-ink-faint">
          {UNCONFIRMED} Not confirmed from {facts.name}’s own documentation.
        </p>
      )}
    </Section>
  );
}

function Detail({ endpoint }: Props): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-x-10 gap-y-6 xl:grid-cols-[minmax(0,1fr)_24rem]">
      <div className="flex flex-col gap-6">
        {(endpoint.archivedAt ?? endpoint.disabled) && (
          <Callout
            tone="warning"
            title={`This endpoint is ${endpoint.archivedAt ? 'archived' : 'disabled'}`}
            action={endpoint.archivedAt && <RestoreButton kind={ARCHIVE_KIND} subject={endpoint} />}
          >
            Requests get a 404 and are not stored. Events that it already has are still delivered.
          </Callout>
        )}
        {endpoint.archivedAt === null && <SetUp endpoint={endpoint} />}
        <Secrets endpoint={endpoint} />
        <RefusalCounts refusals={endpoint.refusals} />
      </div>
      <div className="flex flex-col gap-6">
        <Settings endpoint={endpoint} />
        <SenderBehaviour endpoint={endpoint} />
      </div>
    </div>
  );
}

export function EndpointView({ slug }: { slug: string }): ReactNode {
  const query = useEndpoint(slug);
  const { data } = query;
  return (
    <>
      <PageHeader
        title={data?.name ?? slug}
        crumbs={[{ href: ENDPOINTS_HREF, label: 'Endpoints' }]}
        meta={data && <EndpointBadge endpoint={data} />}
        actions={
          data && (
            <>
              <LinkButton icon={Inbox} href={eventsHref({ endpoint: slug })}>
                See its events
              </LinkButton>
              <EndpointActions endpoint={data} />
            </>
          )
        }
      />
      <PageBody>
        <Loaded query={query} rows={8}>
          {(endpoint) => <Detail endpoint={endpoint} />}
        </Loaded>
      </PageBody>
    </>
  );
}
