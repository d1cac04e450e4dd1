import type { ReactNode } from 'react';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatNumber } from '@/domain/format';
import { destinationHref } from './links';
import { useDestinations } from './queries';

const MOST_NAMED = 3;

/** Leads to the destinations that have no address, or to `only` if it is one of them. */
export function PlaceholderNotice({ only }: { only?: string }): ReactNode {
  const placeholders = (useDestinations().data ?? []).filter(
    ({ slug, placeholder }) => placeholder && (only === undefined || slug === only),
  );
  if (placeholders.length === 0) return null;
  const subject = only === undefined ? 'One destination' : 'Its destination';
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
