import { Send, UserRound } from 'lucide-react';
import { useLayoutEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import { GroupMarks, ReplayProgress } from '@/components/group/marks';
import { nextActionOf, NextStep } from '@/components/group/next-step';
import { RulePromise } from '@/components/group/rule-promise';
import { useGroupActions, type GroupActions } from '@/components/group/use-group-actions';
import { deadLettersHref, groupHref } from '@/components/links/dead-letters';
import { groupQuery, heldQuery } from '@/components/queries/groups';
import { Button } from '@/components/ui/button';
import { CategoryBadge } from '@/components/ui/category-badge';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { formatNumber } from '@/domain/common/format';
import { Sparkline } from './sparkline';
import type { Row } from './use-still-rows';

export const GROUP_GRID =
  'grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1.5 px-3 @4xl:grid-cols-[minmax(0,1fr)_7rem_4.5rem_4.5rem_5rem_15.5rem]';

function Step({ group, actions }: { group: Row; actions: GroupActions }): ReactNode {
  const [replay, ...more] = group.replays;
  if (group.gone) return <span className="text-xs text-ink-faint">No longer in this view</span>;
  if (replay) return <ReplayProgress replay={replay} more={more.length} />;
  const isInHand = group.rule !== null;
  return (
    <>
      {isInHand ? (
        <div className="min-w-0 text-xs">
          <RulePromise group={group} />
        </div>
      ) : (
        <NextStep group={group} actions={actions} />
      )}
      {(isInHand || nextActionOf(group) !== 'replay') && !group.replayRefusal && (
        <Button
          size="sm"
          variant="ghost"
          icon={Send}
          aria-label="Replay this group"
          className="ml-auto"
          {...actions.replay}
        />
      )}
    </>
  );
}

/** Follows where focus arrives, since a button that gives way to a progress bar reports no blur. */
function useFocusWithin(): [RefObject<HTMLLIElement | null>, boolean] {
  const row = useRef<HTMLLIElement>(null);
  const [focused, setFocused] = useState(false);
  // As early as the keys listen, which can move the focus here.
  useLayoutEffect(() => {
    const look = (): void => setFocused(row.current?.contains(document.activeElement) ?? false);
    look();
    const listening = new AbortController();
    document.addEventListener('focusin', look, { signal: listening.signal });
    document.addEventListener('focusout', look, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return [row, focused];
}

export function GroupRow({ group }: { group: Row }): ReactNode {
  const [row, focused] = useFocusWithin();
  const { arriving } = group;
  const alarm = group.inHand ? 'font-normal text-ink-faint' : 'font-medium text-danger';
  const actions = useGroupActions(group, focused);
  return (
    <li
      ref={row}
      className={`${GROUP_GRID} relative min-h-14.5 border-t py-2 focus-within:bg-selected hover:not-focus-within:bg-sunken`}
    >
      <div className="min-w-0">
        <div className="flex items-center gap-x-2 @max-4xl:flex-wrap">
          <Link
            data-row-link
            href={groupHref(group.id)}
            title={group.title}
            className="truncate font-medium outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2"
          >
            <ExactText>{group.title}</ExactText>
          </Link>
          <GroupMarks group={group} />
        </div>
        <p className="flex flex-wrap items-center gap-x-3 text-xs wrap-anywhere text-ink-muted">
          <CategoryBadge category={group.category} plain />
          <span>{group.destination}</span>
          <span className="text-ink-faint">owned by {group.owners.join(', ')}</span>
          {group.assignee && (
            <span className="flex items-center gap-1">
              <UserRound role="img" aria-label="Assigned to" className="size-3" />
              {group.assignee.name}
            </span>
          )}
          <span className="text-ink-faint @4xl:hidden">
            {arriving ? <b className={alarm}>still arriving</b> : <Time at={group.lastFailureAt} />}
          </span>
        </p>
      </div>
      <div className="relative @max-4xl:hidden">
        <Sparkline group={group} />
      </div>
      <div className="flex flex-col items-end">
        {group.openCount > 0 ? (
          <Link
            href={deadLettersHref(groupQuery(group))}
            className="relative min-w-6 text-right text-base leading-6 font-semibold hover:underline"
          >
            {formatNumber(group.openCount)}
            <span className="sr-only"> open</span>
          </Link>
        ) : (
          <span className="text-base leading-6 text-ink-faint">{group.gone ? '–' : 0}</span>
        )}
        {group.heldCount > 0 && (
          <Link
            href={deadLettersHref(heldQuery(group))}
            className="relative -mb-2 pb-2 text-xs whitespace-nowrap text-accent hover:underline"
          >
            {formatNumber(group.heldCount)} held
          </Link>
        )}
      </div>
      <div className="text-right text-ink-faint @max-4xl:hidden">
        <span className="sr-only">Began </span>
        <Time at={group.beganAt} className="relative" />
      </div>
      <div className="text-right text-ink-muted @max-4xl:hidden">
        <span className="sr-only">Latest failure </span>
        <Time at={group.lastFailureAt} className="relative" />
        {arriving && <span className={`block text-xs ${alarm}`}>Still arriving</span>}
      </div>
      <div className="relative col-span-full flex items-center gap-1 @4xl:col-span-1 @4xl:pl-3">
        <Step group={group} actions={actions} />
      </div>
      {actions.dialog}
    </li>
  );
}
