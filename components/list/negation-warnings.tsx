import type { ReactNode } from 'react';
import { useHasMatch } from '@/components/queries/dead-letters';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatQuery } from '@/domain/queries/query';
import { listDashedWords, listExcluded } from './filter';

const MAX_CHECKED = 8;

interface Props {
  q: string;
  onFilter: (q: string) => void;
}

function IdleNegation({ term }: { term: string }): ReactNode {
  if (useHasMatch(term).data !== false) return null;
  return (
    <Callout tone="warning">
      <code className="text-xs">-{term}</code> leaves nothing out, because no dead letter that you
      can search matches it. Check its spelling.
    </Callout>
  );
}

function PastedId({ id, onFilter }: { id: string; onFilter: Props['onFilter'] }): ReactNode {
  const byId = formatQuery([{ qualifier: 'id', values: [id], negated: false }]);
  if (!useHasMatch(byId).data) return null;
  return (
    <Callout
      tone="warning"
      action={<Button onClick={() => onFilter(byId)}>Find that event</Button>}
    >
      <code className="text-xs">{id}</code> is an event’s id, but in a filter the minus means “not”.
      This list leaves that event out.
    </Callout>
  );
}

/** Negations that do not do what was meant: a misspelt name, or an id that starts with a minus. */
export function NegationWarnings({ q, onFilter }: Props): ReactNode {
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
      {listDashedWords(q)
        .slice(0, MAX_CHECKED)
        .map((id) => (
          <PastedId key={id} {...{ id, onFilter }} />
        ))}
    </div>
  );
}
