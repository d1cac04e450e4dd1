'use client';

import { Plus, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { WithArchived } from '@/components/archive/with-archived';
import { destinationHref, NEW_DESTINATION_HREF } from '@/components/links/destinations';
import { useDestinations } from '@/components/queries/destinations';
import { SensitivityBadge } from '@/components/ui/badge';
import { LinkButton } from '@/components/ui/button';
import { LastTime, OpenCount } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { formatNumber } from '@/domain/common/format';
import { permitAdding, withoutQuery } from '@/domain/setup/destination';
import type { Destination } from '@/domain/setup/destination-replies';
import { HealthBadge } from './health-badge';
import { PlaceholderNotice } from './placeholder-notice';

function Row({ destination }: { destination: Destination }): ReactNode {
  const { slug, name, url, queue, maxRatePerSecond: cap, mergedInto } = destination;
  const instead = mergedInto === null ? 'No address' : `Reports go to ${mergedInto}`;
  return (
    <Tr>
      <Td className="w-full max-w-0 sm:min-w-56 py-2">
        <p className="truncate">
          <Link data-row-link href={destinationHref(slug)} className="font-medium hover:underline">
            {name}
          </Link>
          {name !== slug && <span className="ml-2 font-mono text-xs text-ink-faint">{slug}</span>}
        </p>
        <p className="truncate font-mono text-xs text-ink-faint">
          {queue !== null && `${queue} · `}
          {url === null ? instead : withoutQuery(url)}
        </p>
      </Td>
      <Td>
        <HealthBadge destination={destination} />
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">{destination.team}</Td>
      <Td className="max-sm:hidden">
        <SensitivityBadge sensitivity={destination.sensitivity} />
      </Td>
      <Td numeric className="whitespace-nowrap max-sm:hidden">
        {cap === null ? 'None' : `${formatNumber(cap)}/s`}
      </Td>
      <Td numeric className="max-sm:hidden">
        <OpenCount destination={destination} />
      </Td>
      <Td className="max-sm:hidden">
        <LastTime at={destination.lastSuccessAt} />
      </Td>
      <Td className="max-sm:hidden">
        <LastTime at={destination.lastFailureAt} />
      </Td>
    </Tr>
  );
}

function DestinationTable({ destinations }: { destinations: Destination[] }): ReactNode {
  return (
    <Table
      label="Destinations"
      head={
        <>
          <Th>Destination</Th>
          <Th>Health</Th>
          <Th className="max-sm:hidden">Team</Th>
          <Th className="max-sm:hidden">Sensitivity</Th>
          <Th numeric className="max-sm:hidden">
            Rate cap
          </Th>
          <Th numeric className="max-sm:hidden">
            Open
          </Th>
          <Th className="max-sm:hidden">Last good send</Th>
          <Th className="max-sm:hidden">Last failed send</Th>
        </>
      }
    >
      {destinations.map((destination) => (
        <Row key={destination.slug} destination={destination} />
      ))}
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
        <PlaceholderNotice />
        <Card flush>
          <Loaded query={query}>
            {(destinations) =>
              destinations.length > 0 ? (
                <WithArchived rows={destinations} isStirring={({ openCount }) => openCount > 0}>
                  {(shown) => <DestinationTable destinations={shown} />}
                </WithArchived>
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
