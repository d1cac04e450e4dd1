'use client';

import { Plus, Webhook } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { WithArchived } from '@/components/archive/with-archived';
import { endpointHref, NEW_ENDPOINT_HREF } from '@/components/links/endpoints';
import { useEndpoints } from '@/components/queries/endpoints';
import { LinkButton } from '@/components/ui/button';
import { LastTime } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { formatNumber } from '@/domain/common/format';
import { permitAdding } from '@/domain/setup/destination';
import type { Endpoint } from '@/domain/setup/replies';
import { SENDERS } from '@/domain/setup/senders';
import { DestinationLinks, EndpointBadge } from './parts';

function Row({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { slug, name, url, scheme, refusedLastDay } = endpoint;
  return (
    <Tr>
      <Td className="w-full max-w-0 sm:min-w-56 py-2">
        <p className="truncate">
          <Link data-row-link href={endpointHref(slug)} className="font-medium hover:underline">
            {name}
          </Link>
        </p>
        <p className="truncate font-mono text-xs text-ink-faint">{url}</p>
      </Td>
      <Td>
        <EndpointBadge endpoint={endpoint} />
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">{SENDERS[scheme].name}</Td>
      <Td className="max-sm:hidden">
        <DestinationLinks slugs={endpoint.destinations} />
      </Td>
      <Td className="max-sm:hidden">
        <LastTime at={endpoint.lastEventAt} />
      </Td>
      <Td numeric className="max-sm:hidden">
        {refusedLastDay === 0 ? (
          <span className="text-ink-faint">0</span>
        ) : (
          <Link href={endpointHref(slug)} className="font-medium text-warning hover:underline">
            {formatNumber(refusedLastDay)}
          </Link>
        )}
      </Td>
    </Tr>
  );
}

function EndpointTable({ endpoints }: { endpoints: Endpoint[] }): ReactNode {
  if (endpoints.length === 0) {
    return (
      <EmptyState icon={Webhook} title="No endpoints yet">
        An endpoint is an address for a sender such as Stripe or GitHub. Nixie stores each webhook
        that arrives there, then delivers it to your handler with retries.
      </EmptyState>
    );
  }
  return (
    <Table
      label="Endpoints"
      head={
        <>
          <Th>Endpoint</Th>
          <Th>State</Th>
          <Th className="max-sm:hidden">Sender</Th>
          <Th className="min-w-64 max-sm:hidden">Destinations</Th>
          <Th className="max-sm:hidden">Latest event</Th>
          <Th numeric className="max-sm:hidden">
            Refused in 24 h
          </Th>
        </>
      }
    >
      {endpoints.map((endpoint) => (
        <Row key={endpoint.slug} endpoint={endpoint} />
      ))}
    </Table>
  );
}

export function EndpointList(): ReactNode {
  const query = useEndpoints();
  const permission = permitAdding(useMe());
  return (
    <>
      <PageHeader
        title="Endpoints"
        actions={
          <LinkButton variant="primary" icon={Plus} href={NEW_ENDPOINT_HREF} {...{ permission }}>
            Add an endpoint
          </LinkButton>
        }
      />
      <PageBody>
        <Card flush>
          <Loaded query={query}>
            {(endpoints) => (
              <WithArchived
                rows={endpoints}
                isStirring={({ refusedLastDay }) => refusedLastDay > 0}
              >
                {(shown) => <EndpointTable endpoints={shown} />}
              </WithArchived>
            )}
          </Loaded>
        </Card>
      </PageBody>
    </>
  );
}
