import { CircleCheck, Mails, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSummary } from '@/components/queries/dead-letters';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { EmptyState, Loaded } from '@/components/ui/states';
import { formatNumber } from '@/domain/common/format';
import { UNFINISHED, UNSEARCHED_TEXT, type Unsearched } from '@/domain/events/dead-letter';
import { parseQuery } from '@/domain/queries/query';
import { isFieldTerm } from '@/domain/queries/term';
import { withValues } from './filter';

interface NoRowsProps {
  /** A valid query. */
  q: string;
  unsearched: Unsearched[];
  onFilter: (q: string) => void;
}

function explainMatching(q: string): string | null {
  const terms = parseQuery(q);
  const rules = [
    terms.some(({ qualifier }) => qualifier === null) && 'Words match from their start.',
    terms.some(isFieldTerm) && 'A field matches its exact name and value, with no array positions.',
  ].filter(Boolean);
  return rules.length > 0 ? `${rules.join(' ')} Hidden values are never searched.` : null;
}

function NoMatch({ q, unsearched, onFilter }: NoRowsProps): ReactNode {
  const anyState = withValues(q, 'state', []);
  const elsewhere = useSummary(anyState).data;
  const action =
    anyState && anyState !== q && elsewhere?.total ? (
      <Button onClick={() => onFilter(anyState)}>
        Show {formatNumber(elsewhere.total, elsewhere.capped)} in other states
      </Button>
    ) : (
      <Button onClick={() => onFilter('')}>Show everything</Button>
    );
  if (q === 'state:open' || q === UNFINISHED) {
    const title = q === UNFINISHED ? 'Nothing is unfinished' : 'Nothing is open';
    return <EmptyState icon={CircleCheck} title={title} action={action} />;
  }
  return (
    <>
      {unsearched.length > 0 && (
        <div className="p-4 pb-0 md:p-5 md:pb-0">
          <Callout tone="warning" title="Not everything was searched">
            {unsearched.map((reason) => (
              <p key={reason}>{UNSEARCHED_TEXT[reason]}</p>
            ))}
          </Callout>
        </div>
      )}
      <EmptyState icon={SearchX} title="Nothing matches this filter" action={action}>
        {explainMatching(q)}
      </EmptyState>
    </>
  );
}

/** Tells a store with nothing in it from a filter that matches nothing. */
export function NoRows({ q, unsearched, onFilter }: NoRowsProps): ReactNode {
  return (
    <Loaded query={useSummary('')}>
      {({ total }) =>
        q && total > 0 ? (
          <NoMatch q={q} unsearched={unsearched} onFilter={onFilter} />
        ) : (
          <EmptyState
            icon={Mails}
            title="No dead letters yet"
            action={<LinkButton href="/">See the first steps</LinkButton>}
          >
            Failures appear here as they are reported, collected or imported.
          </EmptyState>
        )
      }
    </Loaded>
  );
}
