import { Archive } from 'lucide-react';
import type { ReactNode } from 'react';
import { RestoreButton } from '@/components/archive/archive-menu';
import { deadLettersHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { plural } from '@/domain/common/format';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { ARCHIVE_KIND } from './archive-kind';

export function ArchivedNotice({ destination }: { destination: DestinationDetail }): ReactNode {
  const { slug, mergedInto, openCount } = destination;
  const hasOpen = openCount > 0;
  const state = mergedInto === null ? 'archived' : 'merged';
  const wayOut =
    mergedInto === null
      ? 'Move or discard the open ones, or restore it to replay them.'
      : `Merge it again to move the open ones there. One whose source and id ${mergedInto} already has cannot move: compare the two, and discard this one.`;
  return (
    <Callout
      tone={hasOpen ? 'warning' : 'neutral'}
      icon={Archive}
      title={`This destination is ${state}${hasOpen ? `, and has ${plural(openCount, 'open dead letter')}` : ''}`}
      action={
        <div className="flex gap-2">
          {hasOpen && (
            <LinkButton size="sm" href={deadLettersHref(`destination:${slug} state:open`)}>
              See them
            </LinkButton>
          )}
          <RestoreButton kind={ARCHIVE_KIND} subject={destination} />
        </div>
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
