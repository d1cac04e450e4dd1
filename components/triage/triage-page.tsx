'use client';

import { CircleCheck, RefreshCw } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useSummary } from '@/components/list/queries';
import { FirstSteps } from '@/components/onboarding/checklist';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { plural } from '@/components/ui/format';
import { LoadMore } from '@/components/ui/load-more';
import { moveRowFocus } from '@/components/ui/move-focus';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import type { Group } from '@/domain/dead-letter';
import { GROUP_GRID, GroupRow } from './group-row';
import { Headline } from './headline';
import { KIND_OF, KINDS, type Kind } from './kinds';
import { useGroups } from './queries';

function KindSection({ kind, groups }: { kind: Kind; groups: Group[] }): ReactNode {
  const { title, advice } = KINDS[kind];
  return (
    <Card flush role="region" aria-label={title} className="@container">
      <div className={`${GROUP_GRID} min-h-8.5 bg-sunken py-1 text-xs text-ink-faint`}>
        <div className="flex flex-wrap items-baseline gap-x-2">
          <h2 className="text-sm font-semibold text-ink">{title}</h2>
          {advice}
        </div>
        <span aria-hidden className="@max-4xl:hidden">
          Last 7 days
        </span>
        <span aria-hidden className="text-right">
          Open
        </span>
        <span aria-hidden className="text-right @max-4xl:hidden">
          First
        </span>
        <span aria-hidden className="text-right @max-4xl:hidden">
          Latest
        </span>
        <span aria-hidden className="pl-3 @max-4xl:hidden">
          Next step
        </span>
      </div>
      <ul>
        {groups.map((group) => (
          <GroupRow key={group.id} group={group} />
        ))}
      </ul>
    </Card>
  );
}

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
            action={<LinkButton href="/dead-letters">See past dead letters</LinkButton>}
          >
            Every dead letter has been resolved or discarded.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

/** Figures follow the store, but rows keep their places until the reader asks for the new ones. */
function useStillRows(
  groups: Group[],
  complete: boolean,
): { rows: Group[]; arrived: number; show: () => void } {
  const [placed, setPlaced] = useState<Group[]>([]);
  if ((placed.length === 0) !== (groups.length === 0)) setPlaced(groups);
  const latest = new Map(groups.map((group) => [group.id, group]));
  const rows = placed.map(
    (group) =>
      latest.get(group.id) ?? (complete ? { ...group, openCount: 0, heldCount: 0 } : group),
  );
  const arrived = groups.length - placed.filter(({ id }) => latest.has(id)).length;
  return { rows, arrived, show: () => setPlaced(groups) };
}

export function TriagePage(): ReactNode {
  const query = useGroups();
  // What is cached from an earlier visit must not fix the order.
  const groups = query.isFetchedAfterMount ? query.data : undefined;
  const { rows, arrived, show } = useStillRows(groups ?? [], !query.hasNextPage);
  // The first steps stay for the rest of the visit: they hold a token that is shown only once.
  const [firstRun, setFirstRun] = useState(false);
  const [showMore, setShowMore] = useState(false);
  if (showMore && arrived > 0) {
    setShowMore(false);
    show();
  }
  useHotkeys({ j: () => moveRowFocus(1), k: () => moveRowFocus(-1) });
  const kinds = [...new Set(rows.map(({ category }) => KIND_OF[category]))];

  function loadMore(): void {
    setShowMore(true);
    void query.fetchNextPage();
  }

  return (
    <>
      <PageHeader
        title="Triage"
        actions={
          arrived > 0 && (
            <Button size="sm" variant="primary" icon={RefreshCw} onClick={show}>
              {plural(arrived, 'new group')}
            </Button>
          )
        }
      />
      <PageBody>
        {query.isRefetchError && (
          <Callout tone="warning">These figures may be out of date: {query.error.message}</Callout>
        )}
        <Loaded query={{ ...query, data: groups }} rows={8}>
          {(current) =>
            firstRun ? (
              <FirstSteps />
            ) : current.length === 0 ? (
              <NothingOpen onEmptyStore={setFirstRun} />
            ) : (
              <div className="flex flex-col gap-4">
                <Headline groups={current} />
                {kinds.map((kind) => (
                  <KindSection
                    key={kind}
                    kind={kind}
                    groups={rows.filter(({ category }) => KIND_OF[category] === kind)}
                  />
                ))}
                <LoadMore query={{ ...query, fetchNextPage: loadMore }} />
              </div>
            )
          }
        </Loaded>
      </PageBody>
    </>
  );
}
