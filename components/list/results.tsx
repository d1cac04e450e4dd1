import clsx from 'clsx';
import { RefreshCw } from 'lucide-react';
import { useEffect, useEffectEvent, useState, useSyncExternalStore, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useRows, useSummary, type Sort } from '@/components/queries/dead-letters';
import { Button } from '@/components/ui/button';
import { LoadMore } from '@/components/ui/load-more';
import { focusRowLink } from '@/components/ui/move-focus';
import { onDemand } from '@/components/ui/on-demand';
import { Loaded } from '@/components/ui/states';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { formatNumber } from '@/domain/common/format';
import type { DeadLetter } from '@/domain/events/replies';
import { ActionBar } from './action-bar';
import { NegationWarnings } from './negation-warnings';
import { NoRows } from './no-rows';
import { RowTable } from './rows';
import { useRememberPlace, useReturn } from './use-return';
import { useSelection } from './use-selection';

const DetailPanel = onDemand(
  async () => (await import('@/components/dead-letter/detail-page')).DetailPanel,
);
const ReadAhead = onDemand(async () => (await import('./read-ahead')).ReadAhead);

const NO_ITEMS: DeadLetter[] = [];

interface ResultsProps {
  /** A valid query. */
  q: string;
  sort: Sort;
  openId: string | null;
  onFilter: (q: string) => void;
  onSort: (sort: Sort) => void;
  onOpen: (id: string | null) => void;
}

function subscribeToNothing(): () => void {
  return () => undefined;
}

function focusRow(id: string | null): void {
  focusRowLink(document.querySelector<HTMLElement>(`[data-row-link="${CSS.escape(id ?? '')}"]`));
}

function Reload({
  q,
  query,
  isLive,
}: {
  q: string;
  query: ReturnType<typeof useRows>;
  isLive: boolean;
}): ReactNode {
  const afterId = query.data?.newestId;
  const arrivals = useSummary(q, {
    afterId: afterId ?? '0',
    enabled: isLive && afterId !== undefined,
  }).data;
  const reload = {
    size: 'sm',
    icon: RefreshCw,
    busy: query.isRefetching,
    onClick: () => void query.refetch(),
  } as const;
  return (
    <>
      {query.isRefetchError && <span className="text-xs text-danger">Could not reload</span>}
      {arrivals && arrivals.total > 0 ? (
        // On a phone it floats, since it would cover the filters.
        <Button
          variant="primary"
          className="max-sm:fixed max-sm:bottom-5 max-sm:left-1/2 max-sm:z-10 max-sm:-translate-x-1/2"
          {...reload}
        >
          {formatNumber(arrivals.total, arrivals.capped)} new
        </Button>
      ) : (
        <Button variant="ghost" aria-label="Reload the rows" {...reload} />
      )}
    </>
  );
}

/** Two cells of the page's grid: the end of the row of tabs, and all that is below it. */
export function Results({ q, sort, openId, onFilter, onSort, onOpen }: ResultsProps): ReactNode {
  const query = useRows(q, sort);
  const { items = NO_ITEMS, unsearched = [] } = query.data ?? {};
  // The first view does not wait for the counts that it does not show.
  const isLive = useSyncExternalStore(
    subscribeToNothing,
    () => true,
    () => false,
  );
  const summary = useSummary(q, { enabled: isLive }).data;
  const left = useReturn(q, sort);
  const selection = useSelection(q, items, summary?.total ?? 0, left?.choice);
  const [focusedId, setFocusedId] = useState(left?.focusedId ?? openId);
  const [pointedId, setPointedId] = useState<string>();
  useRememberPlace(q, sort, { choice: selection.choice, focusedId });

  const focusedIndex = items.findIndex(({ id }) => id === focusedId);
  const focused = items[focusedIndex];
  const neighbours =
    openId && focused ? items.slice(Math.max(0, focusedIndex - 1), focusedIndex + 3) : [focused];
  const likelyIds = [...new Set([...neighbours.map((item) => item?.id), pointedId])].filter(
    (id) => id !== undefined,
  );

  const hasRows = items.length > 0;
  const onRows = useEffectEvent(() => focusRow(focusedId));
  useEffect(() => {
    if (hasRows) onRows();
  }, [hasRows]);

  function move(step: 1 | -1): void {
    const next = items[focused ? focusedIndex + step : 0] ?? focused;
    if (!next) return;
    if (openId) onOpen(next.id);
    // That draws the row, however far it is from the window.
    flushSync(() => setFocusedId(next.id));
    focusRow(next.id);
  }

  function close(): void {
    onOpen(null);
    // On a narrow screen the row can take focus only once the panel has gone.
    requestAnimationFrame(() => focusRow(focusedId));
  }

  function clear(): void {
    if (selection.count > 0) focusRow(focusedId ?? items[0]?.id ?? null);
    selection.tick([]);
  }

  useHotkeys({
    j: () => move(1),
    k: () => move(-1),
    x: () => focused && selection.toggle(focused),
    'mod+a': hasRows ? selection.selectAll : undefined,
    Enter: () => focused && onOpen(focused.id),
    Escape: () => (openId ? close() : clear()),
  });

  const mayLoad = query.hasNextPage && !query.isFetching && !query.isFetchNextPageError;
  const behindPanel = openId && 'max-xl:hidden';
  return (
    <>
      {/* On a phone it sits in the header above, since the tabs need the whole width. */}
      <div
        aria-live="polite"
        className={clsx(
          'flex min-w-8.5 gap-2 pr-2 max-sm:absolute max-sm:-top-9 max-sm:right-0 max-sm:items-center max-sm:bg-surface sm:items-start sm:border-b sm:pt-1.25 md:pr-3',
          behindPanel,
        )}
      >
        <Reload {...{ q, query, isLive }} />
      </div>
      <div className="col-span-2 row-start-2 flex min-h-0">
        <div
          className={clsx(
            '@container relative flex min-w-0 flex-1 flex-col',
            behindPanel,
            openId && 'xl:max-w-[max(50%,100%-48rem)]',
          )}
        >
          <NegationWarnings {...{ q, onFilter }} />
          <Loaded query={query} rows={12}>
            {() =>
              hasRows ? (
                <RowTable
                  {...{ q, sort, items, focusedIndex, selection, onSort, onOpen }}
                  isComplete={!query.hasNextPage}
                  currentId={openId ?? focusedId}
                  onFocus={setFocusedId}
                  onPoint={setPointedId}
                  onMove={move}
                  onNearEnd={mayLoad ? query.fetchNextPage : undefined}
                >
                  {(query.isFetchingNextPage || query.isFetchNextPageError) && (
                    <LoadMore query={query} />
                  )}
                </RowTable>
              ) : (
                <div className="overflow-y-auto">
                  <NoRows {...{ q, unsearched, onFilter }} />
                </div>
              )
            }
          </Loaded>
          <ActionBar
            {...{ summary, selection }}
            current={openId ? undefined : focused}
            onClear={clear}
          />
        </div>
        {openId && (
          <DetailPanel key={openId} id={openId} hotkeys={selection.count === 0} onClose={close} />
        )}
        {likelyIds.length > 0 && <ReadAhead ids={likelyIds} />}
      </div>
    </>
  );
}
