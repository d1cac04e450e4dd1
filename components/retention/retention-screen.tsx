'use client';

import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { usePaged } from '@/components/api/use-paged';
import { deadLetterHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { useDestinations } from '@/components/queries/destinations';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card, Section } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th, Tr } from '@/components/ui/table';
import { plural } from '@/domain/common/format';
import type { DeadLetter } from '@/domain/events/replies';
import type { Destination } from '@/domain/setup/destination-replies';
import { HoldButton } from './decision-button';
import { HoldFacts } from './hold-facts';
import { RetentionForm } from './retention-form';

function DestinationRow({ destination }: { destination: Destination }): ReactNode {
  const [editing, setEditing] = useState(false);
  const { slug, team, retentionDays, legalHold, can } = destination;
  return (
    <Tr>
      <Td>
        <Link href={destinationHref(slug)} className="font-medium hover:underline">
          {slug}
        </Link>
      </Td>
      <Td className="text-ink-muted max-sm:hidden">{team}</Td>
      <Td className="whitespace-nowrap">
        {retentionDays === null ? (
          <span className="text-ink-faint">For ever</span>
        ) : (
          plural(retentionDays, 'day')
        )}
        {legalHold && <p className="text-xs text-warning sm:hidden">On legal hold</p>}
      </Td>
      <Td className="min-w-40 max-sm:hidden">
        {legalHold ? <HoldFacts hold={legalHold} /> : <span className="text-ink-faint">None</span>}
      </Td>
      <Td className="w-0">
        <div className="flex gap-1.5 max-sm:flex-col">
          <Button
            size="sm"
            icon={Pencil}
            permission={can.configure}
            onClick={() => setEditing(true)}
          >
            Set time
          </Button>
          <HoldButton
            path={`/destinations/${slug}`}
            name={slug}
            hold={legalHold}
            permission={can.configure}
          />
        </div>
        <Dialog open={editing} onOpenChange={setEditing} title={`Retention at ${slug}`}>
          <RetentionForm destination={destination} onDone={() => setEditing(false)} />
        </Dialog>
      </Td>
    </Tr>
  );
}

function Destinations({ all }: { all: Destination[] }): ReactNode {
  if (all.length === 0) {
    return (
      <EmptyState title="There is no destination yet">
        Each one has a retention time of its own.
      </EmptyState>
    );
  }
  return (
    <Table label="Retention by destination">
      <thead>
        <tr>
          <Th>Destination</Th>
          <Th className="max-sm:hidden">Team</Th>
          <Th>Bodies are kept</Th>
          <Th className="max-sm:hidden">Legal hold</Th>
          <ActionsTh />
        </tr>
      </thead>
      <tbody>
        {all.map((destination) => (
          <DestinationRow key={destination.slug} destination={destination} />
        ))}
      </tbody>
    </Table>
  );
}

function HeldItems({ items }: { items: DeadLetter[] }): ReactNode {
  if (items.length === 0) {
    return (
      <p className="p-3 text-ink-faint">
        None. An admin places a hold on a dead letter’s own page.
      </p>
    );
  }
  return (
    <ul className="divide-y">
      {items.map(({ id, event, destination, legalHold }) => (
        <li key={id} className="grid gap-x-6 gap-y-1 px-3 py-2 sm:grid-cols-2">
          <p className="wrap-anywhere">
            <Link href={deadLetterHref(id)} className="link font-mono text-xs">
              <ExactText>{event.source}</ExactText>/<ExactText>{event.id}</ExactText>
            </Link>{' '}
            <span className="text-ink-faint">at {destination}</span>
          </p>
          {legalHold && <HoldFacts hold={legalHold} />}
        </li>
      ))}
    </ul>
  );
}

export function RetentionScreen(): ReactNode {
  const destinations = useDestinations();
  const held = usePaged<DeadLetter>(['legal-holds'], '/legal-holds', {});
  return (
    <>
      <PageHeader title="Retention" />
      <PageBody>
        <p className="-mb-3 text-ink-faint">
          Closed dead letters and delivered events lose their bodies after this time. Hashes and
          history stay, and open work is never pruned.
        </p>
        <Card flush>
          <Loaded query={destinations}>{(all) => <Destinations all={all} />}</Loaded>
          <LoadMore query={destinations} />
        </Card>
        <Section title="Dead letters on legal hold">
          <Card flush>
            <Loaded query={held} rows={2}>
              {(items) => <HeldItems items={items} />}
            </Loaded>
            <LoadMore query={held} />
          </Card>
        </Section>
      </PageBody>
    </>
  );
}
