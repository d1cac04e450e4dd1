import clsx from 'clsx';
import { BellOff, Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { withQuery } from '@/components/api/client';
import { batchHref } from '@/components/links/batches';
import { deadLettersHref, groupHref } from '@/components/links/dead-letters';
import { useGroupSummary } from '@/components/queries/groups';
import { CATEGORY_LOOK, CategoryBadge } from '@/components/ui/category-badge';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { formatNumber, plural } from '@/domain/common/format';
import type { Group, GroupSummary } from '@/domain/triage/group-replies';
import { SCOPES, type Scope } from './arrangements';

function showHref(show: Scope, only: string): string {
  return withQuery('/', { show, q: only || null });
}

function ByCategory({ parts, q }: { parts: GroupSummary['categories']; q: string }): ReactNode {
  return (
    <>
      <div aria-hidden className="mt-4 flex h-1.5 gap-0.5">
        {parts.map(({ value, count }) => (
          <span
            key={value}
            style={{ flexGrow: count }}
            className={clsx(
              'min-w-1 basis-0 rounded-xs bg-current opacity-80',
              CATEGORY_LOOK[value].colour,
            )}
          />
        ))}
      </div>
      <ul
        aria-label="Open, by category"
        className="-mx-1.5 mt-1.5 flex flex-wrap gap-x-1.5 text-xs"
      >
        {parts.map(({ value, count }) => (
          <li key={value}>
            <Link
              href={deadLettersHref(`${q} category:${value}`)}
              className="flex h-6 items-center gap-1.5 rounded-md px-1.5 text-ink-muted hover:bg-hover"
            >
              <CategoryBadge category={value} plain />
              <span className="font-medium text-ink">{formatNumber(count)}</span>
            </Link>
          </li>
        ))}
      </ul>
    </>
  );
}

function Largest({ group, anySnoozed }: { group: Group; anySnoozed: boolean }): ReactNode {
  return (
    <p className="mt-1 wrap-anywhere text-ink-muted">
      The largest {anySnoozed && 'active '}cause is at{' '}
      <b className="font-medium text-ink">{group.destination}</b>, owned by{' '}
      {group.owners.join(', ')}:{' '}
      <Link href={groupHref(group.id)} className="link">
        <ExactText>{group.title}</ExactText>
      </Link>
      , with {formatNumber(group.openCount)} open. It began <Time at={group.beganAt} /> and{' '}
      {group.arriving ? (
        'is still arriving'
      ) : (
        <>
          last failed <Time at={group.lastFailureAt} />
        </>
      )}
      .
    </p>
  );
}

/** A replay holds its items, so their group has none open and sinks to the foot of the page. */
function Paused({ ids }: { ids: string[] }): ReactNode {
  const [first] = ids;
  if (first === undefined) return null;
  return (
    <Link
      href={ids.length === 1 ? batchHref(first) : '/batches?view=active'}
      className="flex items-center gap-1 font-medium text-warning hover:underline"
    >
      <Pause aria-hidden className="size-3.5" />
      {plural(ids.length, 'replay')} paused
    </Link>
  );
}

function Arriving({
  count,
  inHand,
  only,
}: {
  count: number;
  inHand: number;
  only: string;
}): ReactNode {
  const dot = <span className="size-1.5 rounded-full bg-current" />;
  if (count === 0)
    return (
      <p className="flex items-center gap-1.5 text-ink-faint">
        {dot}Nothing new in the last 5 minutes
      </p>
    );
  return (
    <Link
      href={showHref('arriving', only)}
      className={clsx(
        'flex items-center gap-1.5 hover:underline',
        inHand < count ? 'font-medium text-danger' : 'text-ink-muted',
      )}
    >
      {dot}
      {plural(count, 'group')} still arriving
      {inHand > 0 && `, ${inHand < count ? `${formatNumber(inHand)} ` : ''}handled by rules`}
    </Link>
  );
}

function Snoozed({
  groupCount,
  openCount,
  arrivingCount,
  inHandCount,
  only,
}: GroupSummary['snoozed'] & { only: string }): ReactNode {
  return (
    <p className="mt-1 flex gap-1.5 text-ink-muted">
      <BellOff aria-hidden className="mt-0.75 size-3.5 shrink-0" />
      <span>
        {plural(openCount, 'open item')} {openCount === 1 ? 'is' : 'are'} in{' '}
        <Link href={showHref('snoozed', only)} className="link">
          {plural(groupCount, 'snoozed group')}
        </Link>
        {arrivingCount > 0 && (
          <>
            ,{' '}
            <b className={inHandCount < arrivingCount ? 'font-medium text-danger' : 'font-normal'}>
              {groupCount === 1 ? 'which is' : `${formatNumber(arrivingCount)} of them`} still
              arriving
            </b>
          </>
        )}
        .
      </span>
    </p>
  );
}

/** What broke, how much, since when, and whether it has stopped, whichever rows are loaded or snoozed. */
export function Headline({ scope, only }: { scope: Scope; only: string }): ReactNode {
  const whole = `${SCOPES[scope].whole} ${only}`.trim();
  const q = `state:open ${whole}`.trim();
  return (
    <Loaded query={useGroupSummary(whole)} rows={3}>
      {({ groupCount, openCount, destinationCount, arrivingCount, snoozed, largest, ...summary }) =>
        groupCount > 0 && (
          <section aria-label="Summary">
            <div className="flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1">
              <h2 className="text-xl font-semibold tracking-tight">
                <Link href={deadLettersHref(q)} className="hover:underline">
                  {plural(openCount, 'open dead letter')}
                </Link>{' '}
                {openCount > 0 && (
                  <span className="font-normal whitespace-nowrap text-ink-faint">
                    at {plural(destinationCount, 'destination')}
                  </span>
                )}
              </h2>
              <div className="flex flex-wrap gap-x-4">
                <Paused ids={summary.pausedReplayIds} />
                <Arriving count={arrivingCount} inHand={summary.inHandCount} only={only} />
              </div>
            </div>
            {scope !== 'snoozed' && snoozed.groupCount > 0 && <Snoozed {...snoozed} only={only} />}
            {largest && <Largest group={largest} anySnoozed={snoozed.groupCount > 0} />}
            <ByCategory parts={summary.categories} q={q} />
          </section>
        )
      }
    </Loaded>
  );
}
