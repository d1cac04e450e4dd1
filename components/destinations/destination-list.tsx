'use client';

import { Plus, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { SensitivityBadge } from '@/components/ui/badge';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { permitAdding, withoutQuery, type Destination } from '@/domain/destination';
import { formatNumber } from '@/domain/format';
import { LastTime, OpenCount } from './facts';
import { HealthBadge } from './health-badge';
import { destinationHref, NEW_DESTINATION_HREF } from './links';
import { useDestinations } from './queries';

function Row({ destination }: { destination: Destination }): ReactNode {
  const { slug, name, url, queue, maxRatePerSecond: cap } = destination;
  return (
    <Tr>
      <Td className="w-full max-w-0 min-w-56 py-2">
        <p className="truncate">
          <Link href={destinationHref(slug)} className="font-medium hover:underline">
            {name}
          </Link>
          {name !== slug && <span className="ml-2 font-mono text-xs text-ink-faint">{slug}</span>}
        </p>
        <p className="truncate font-mono text-xs text-ink-faint">
          {queue !== null && `${queue} · `}
          {url === null ? 'No address' : withoutQuery(url)}
        </p>
      </Td>
      <Td>
        <HealthBadge destination={destination} />
      </Td>
      <Td className="whitespace-nowrap">{destination.team}</Td>
      <Td>
        <SensitivityBadge sensitivity={destination.sensitivity} />
      </Td>
      <Td numeric className="whitespace-nowrap">
        {cap === null ? 'None' : `${formatNumber(cap)}/s`}
      </Td>
      <Td numeric>
        <OpenCount destination={destination} />
      </Td>
      <Td>
        <LastTime at={destination.lastSuccessAt} />
      </Td>
      <Td>
        <LastTime at={destination.lastFailureAt} />
      </Td>
    </Tr>
  );
}

const PLACEHOLDERS_NAMED = 3;

function Placeholders({ destinations }: { destinations: Destination[] }): ReactNode {
  const placeholders = destinations.filter(({ placeholder }) => placeholder);
  if (placeholders.length === 0) return null;
  const count = formatNumber(placeholders.length);
  return (
    <Callout
      tone="warning"
      title={
        placeholders.length === 1
          ? 'One destination needs an address'
          : `${count} destinations need an address`
      }
      action={placeholders.slice(0, PLACEHOLDERS_NAMED).map(({ slug, can }) => (
        <LinkButton key={slug} size="sm" href={destinationHref(slug)} permission={can.configure}>
          <span className="max-w-56 truncate">Complete {slug}</span>
        </LinkButton>
      ))}
    >
      Failures came in that Nixie has no address for. They are safe, but their bodies stay hidden
      and they cannot be replayed until an admin completes it.
    </Callout>
  );
}

function DestinationTable({ destinations }: { destinations: Destination[] }): ReactNode {
  return (
    <Table label="Destinations">
      <thead>
        <tr>
          <Th>Destination</Th>
          <Th>Health</Th>
          <Th>Team</Th>
          <Th>Sensitivity</Th>
          <Th numeric>Rate cap</Th>
          <Th numeric>Open</Th>
          <Th>Last good send</Th>
          <Th>Last failed send</Th>
        </tr>
      </thead>
      <tbody>
        {destinations.map((destination) => (
          <Row key={destination.slug} destination={destination} />
        ))}
      </tbody>
    </Table>
  );
}

export function DestinationList(): ReactNode {
  const query = useDestinations();
  const permission = permitAdding(useMe());
  return (
    <>
      <PageHeader
        title="Destinations"
        actions={
          <LinkButton variant="primary" icon={Plus} href={NEW_DESTINATION_HREF} {...{ permission }}>
            Add a destination
          </LinkButton>
        }
      />
      <PageBody>
        {query.data && <Placeholders destinations={query.data} />}
        <Card flush>
          <Loaded query={query}>
            {(destinations) =>
              destinations.length > 0 ? (
                <DestinationTable destinations={destinations} />
              ) : (
                <EmptyState icon={Send} title="No destinations yet">
                  A destination is where events should go. It tells Nixie where to replay them, how
                  fast, and who must approve.
                </EmptyState>
              )
            }
          </Loaded>
          <LoadMore query={query} />
        </Card>
      </PageBody>
    </>
  );
}
