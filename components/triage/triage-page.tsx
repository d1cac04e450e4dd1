'use client';

import { CircleCheck, RefreshCw } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useEffect, useState, type ReactNode } from 'react';
import { FailingChannels } from '@/components/alerts/failing-channels';
import { PlaceholderNotice } from '@/components/destinations/placeholder-notice';
import { deadLettersHref } from '@/components/links/dead-letters';
import { useSummary } from '@/components/queries/dead-letters';
import { useGroups, useGroupSummary } from '@/components/queries/groups';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { LoadMore } from '@/components/ui/load-more';
import { onDemand } from '@/components/ui/on-demand';
import { PageBody, PageHeader } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { formatNumber, plural } from '@/domain/common/format';
import {
  arrange,
  ARRANGE_BY,
  ARRANGEMENTS,
  SCOPE_NAMES,
  SCOPES,
  type ArrangeBy,
  type Scope,
} from './arrangements';
import { FailingDestinations } from './failing-destinations';
import { GroupSection } from './group-section';
import { Headline } from './headline';
import { NarrowedNotice, NothingMatches } from './narrowed';
import { useStillRows } from './use-still-rows';

const FirstSteps = onDemand(
  async () => (await import('@/components/onboarding/checklist')).FirstSteps,
);

const VIEW = {
  show: parseAsStringLiteral(SCOPE_NAMES).withDefault('active'),
  by: parseAsStringLiteral(ARRANGE_BY).withDefault('step'),
  q: parseAsString.withDefault(''),
};

function NothingOpen({ onEmptyStore }: { onEmptyStore: (empty: true) => void }): ReactNode {
  const summary = useSummary('');
  const empty = summary.data?.total === 0;
  useEffect(() => {
    if (empty) onEmptyStore(true);
  }, [empty, onEmptyStore]);
  return (
    <Loaded query={summary}>
      {({ total }) =>
        total === 0 ? null : (
          <EmptyState
            icon={CircleCheck}
            title="Nothing needs a decision"
            action={<LinkButton href={deadLettersHref('')}>See past dead letters</LinkButton>}
          >
            Every dead letter has been resolved or discarded.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

interface GroupsProps {
  scope: Scope;
  /** A query that narrows the whole page. */
  only: string;
  by: ArrangeBy;
  anySnoozed: boolean;
  onEmptyStore: (empty: true) => void;
}

function Groups({ scope, only, by, anySnoozed, onEmptyStore }: GroupsProps): ReactNode {
  const q = `${SCOPES[scope].q} ${only}`.trim();
  const query = useGroups(q, ARRANGEMENTS[by].splitBy);
  const complete = !query.hasNextPage;
  const { rows, arrived, show } = useStillRows(query.data ?? [], complete);
  const [showMore, setShowMore] = useState(false);
  if (showMore && arrived > 0) {
    setShowMore(false);
    show();
  }

  function loadMore(): void {
    setShowMore(true);
    void query.fetchNextPage();
  }

  const allDone = only ? <NothingMatches q={only} /> : <NothingOpen onEmptyStore={onEmptyStore} />;
  const nothing =
    scope === 'active' && !anySnoozed ? allDone : <EmptyState title={SCOPES[scope].empty} />;
  return (
    <>
      {/* Afloat, so that it moves no row when it appears. */}
      <div aria-live="polite" className="fixed bottom-5 left-1/2 z-20 -translate-x-1/2">
        {arrived > 0 && (
          <Button variant="primary" icon={RefreshCw} className="shadow-lg" onClick={show}>
            {plural(arrived, 'new group')}
          </Button>
        )}
      </div>
      {query.isRefetchError && (
        <Callout tone="warning">These figures may be out of date: {query.error.message}</Callout>
      )}
      <Headline scope={scope} only={only} />
      <Loaded query={query} rows={8}>
        {(current) =>
          current.length === 0 ? (
            nothing
          ) : (
            <div className="flex flex-col gap-4">
              {arrange(rows, by).map(([key, section]) => (
                <GroupSection key={key} {...section} scope={q} complete={complete} />
              ))}
              <LoadMore query={{ ...query, fetchNextPage: loadMore }} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}

export function TriagePage(): ReactNode {
  const [{ show, by, q }, setView] = useQueryStates(VIEW, { history: 'push' });
  const snoozedCount = useGroupSummary(q).data?.snoozed.groupCount ?? 0;
  // The first steps stay for the rest of the visit: they hold a token that is shown only once.
  const [firstRun, setFirstRun] = useState(false);
  const scopes = SCOPE_NAMES.map((value) => ({
    value,
    label:
      value === 'snoozed' && snoozedCount > 0
        ? `Snoozed (${formatNumber(snoozedCount)})`
        : SCOPES[value].label,
  }));

  if (firstRun) {
    return (
      <>
        <PageHeader title="Triage" />
        <PageBody>
          <FailingDestinations />
          <FailingChannels />
          <FirstSteps />
        </PageBody>
      </>
    );
  }
  return (
    <>
      <PageHeader
        title="Triage"
        meta={
          <Segmented
            label="Show"
            value={show}
            options={scopes}
            onChange={(next) => void setView({ show: next })}
          />
        }
        actions={
          <>
            <span aria-hidden className="text-xs text-ink-faint max-sm:hidden">
              Group by
            </span>
            <Segmented
              label="Group by"
              value={by}
              options={ARRANGE_BY.map((value) => ({ value, label: ARRANGEMENTS[value].label }))}
              className="max-sm:*:px-1.5"
              onChange={(next) => void setView({ by: next })}
            />
          </>
        }
      />
      <PageBody>
        <div className="flex flex-col gap-2 empty:hidden">
          <FailingDestinations />
          <FailingChannels />
          <PlaceholderNotice />
          <NarrowedNotice q={q} />
        </div>
        <Groups
          key={`${show} ${by} ${q}`}
          scope={show}
          only={q}
          by={by}
          anySnoozed={snoozedCount > 0}
          onEmptyStore={setFirstRun}
        />
      </PageBody>
    </>
  );
}
