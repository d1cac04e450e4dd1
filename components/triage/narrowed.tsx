import { CircleCheck, ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { EmptyState } from '@/components/ui/states';

/** An alert about several groups links to the home page with a query for them. */
export function NarrowedNotice({ q }: { q: string }): ReactNode {
  if (q === '') return null;
  return (
    <Callout
      tone="accent"
      icon={ListFilter}
      action={
        <LinkButton size="sm" href="/">
          Show all groups
        </LinkButton>
      }
    >
      <span className="line-clamp-2">
        Showing only <code className="text-xs">{q}</code>
      </span>
    </Callout>
  );
}

export function NothingMatches({ q }: { q: string }): ReactNode {
  return (
    <EmptyState
      icon={CircleCheck}
      title="Nothing is unfinished in these groups"
      action={<LinkButton href={deadLettersHref(q)}>See their dead letters</LinkButton>}
    />
  );
}
