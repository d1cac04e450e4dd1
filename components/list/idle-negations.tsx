import type { ReactNode } from 'react';
import { useHasMatch } from '@/components/queries/dead-letters';
import { Callout } from '@/components/ui/callout';
import { listExcluded } from './filter';

const MAX_CHECKED = 8;

function IdleNegation({ term }: { term: string }): ReactNode {
  if (useHasMatch(term).data !== false) return null;
  return (
    <Callout tone="warning">
      <code className="text-xs">-{term}</code> leaves nothing out, because no dead letter that you
      can search matches it. Check its spelling.
    </Callout>
  );
}

/** A misspelt name matches nothing, so negated it keeps what it was meant to leave out. */
export function IdleNegations({ q }: { q: string }): ReactNode {
  return (
    <div
      aria-live="polite"
      className="flex shrink-0 flex-col gap-2 not-empty:border-b not-empty:p-3"
    >
      {listExcluded(q)
        .slice(0, MAX_CHECKED)
        .map((term) => (
          <IdleNegation key={term} term={term} />
        ))}
    </div>
  );
}
