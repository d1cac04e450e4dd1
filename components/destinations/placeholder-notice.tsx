import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { useDestinations } from '@/components/queries/destinations';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatNumber, plural } from '@/domain/common/format';
import type { Destination } from '@/domain/setup/destination-replies';

const MOST_NAMED = 3;
/** Each item's panel has this notice, and should not read all destinations again. */
const FRESH_MS = 5000;

/** These messages may belong to several queues, so one address for them all is not suggested. */
function UnroutedNotice({ destination }: { destination: Destination }): ReactNode {
  const { slug, openCount, unroutedFrom } = destination;
  return (
    <Callout
      tone="warning"
      title={`${plural(openCount, 'message')} from ${unroutedFrom} ${openCount === 1 ? 'names' : 'name'} no origin`}
      action={
        <LinkButton size="sm" href={deadLettersHref(`destination:${slug} state:open`)}>
          Choose what to move
        </LinkButton>
      }
    >
      Move each to the destination that it belongs to, and then replay it. If they all come from one
      queue, an admin can name that in the collector’s settings.
    </Callout>
  );
}

/** Leads to the destinations that have no address, or to `only` if it is one of them. */
export function PlaceholderNotice({ only }: { only?: string }): ReactNode {
  const all = (useDestinations({ staleTime: FRESH_MS }).data ?? []).filter(
    ({ slug, placeholder, archivedAt }) =>
      placeholder && !archivedAt && (only === undefined || slug === only),
  );
  return (
    <>
      {all
        .filter(({ unroutedFrom, openCount }) => unroutedFrom !== null && openCount > 0)
        .slice(0, MOST_NAMED)
        .map((destination) => (
          <UnroutedNotice key={destination.slug} destination={destination} />
        ))}
      <AddressNotice
        placeholders={all.filter(({ unroutedFrom }) => unroutedFrom === null)}
        subject={only === undefined ? 'One destination' : 'Its destination'}
      />
    </>
  );
}

function AddressNotice(props: { placeholders: Destination[]; subject: string }): ReactNode {
  const { placeholders, subject } = props;
  if (placeholders.length === 0) return null;
  return (
    <Callout
      tone="warning"
      title={
        placeholders.length === 1
          ? `${subject} needs an address`
          : `${formatNumber(placeholders.length)} destinations need an address`
      }
      action={placeholders.slice(0, MOST_NAMED).map(({ slug, can }) => (
        <LinkButton key={slug} size="sm" href={destinationHref(slug)} permission={can.configure}>
          <span className="max-w-56 truncate">Complete {slug}</span>
        </LinkButton>
      ))}
    >
      The failures are stored, but their bodies stay hidden and they cannot be replayed until an
      admin says where they go.
    </Callout>
  );
}
