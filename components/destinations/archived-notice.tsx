import { Archive } from 'lucide-react';
import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { plural } from '@/domain/common/format';
import type { Destination } from '@/domain/setup/destination-replies';

export function ArchivedNotice({ destination }: { destination: Destination }): ReactNode {
  const { slug, mergedInto, openCount } = destination;
  const hasOpen = openCount > 0;
  const state = mergedInto === null ? 'archived' : 'merged';
  const wayOut =
    mergedInto === null
      ? 'Move or discard the open ones, or restore it to replay them.'
      : 'To move the open ones there, merge it again.';
  return (
    <Callout
      tone={hasOpen ? 'warning' : 'neutral'}
      icon={Archive}
      title={`This destination is ${state}${hasOpen ? `, and has ${plural(openCount, 'open dead letter')}` : ''}`}
      action={
        hasOpen && (
          <LinkButton size="sm" href={deadLettersHref(`destination:${slug} state:open`)}>
            See them
          </LinkButton>
        )
      }
    >
      {mergedInto === null ? (
        'Its history is kept and new failures are still stored, but nothing is sent to it.'
      ) : (
        <>
          New reports under this name go to{' '}
          <Link href={destinationHref(mergedInto)} className="link">
            {mergedInto}
          </Link>
          .
        </>
      )}{' '}
      {hasOpen && wayOut}
    </Callout>
  );
}
