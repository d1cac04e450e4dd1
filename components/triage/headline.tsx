import clsx from 'clsx';
import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { deadLettersHref, groupHref } from '@/components/api/links';
import { batchHref } from '@/components/batches/links';
import { useSummary } from '@/components/list/queries';
import { CATEGORY_LOOK, CategoryBadge } from '@/components/ui/category-badge';
import { useNow } from '@/components/ui/clock';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Category } from '@/domain/category';
import type { DeadLetterSummary, Group } from '@/domain/dead-letter';
import { formatNumber, plural } from '@/domain/format';
import { isArriving } from './kinds';

function ByCategory({ summary, q }: { summary: DeadLetterSummary; q: string }): ReactNode {
  const parts = summary.facets.category as { value: Category; count: number }[];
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

function Largest({ group }: { group: Group }): ReactNode {
  const arriving = isArriving(group, useNow());
  return (
    <p className="mt-1 wrap-anywhere text-ink-muted">
      The largest cause is at <b className="font-medium text-ink">{group.destination}</b>, owned by{' '}
      {group.owners.join(', ')}:{' '}
      <Link href={groupHref(group.id)} className="link">
        {group.title}
      </Link>
      , with {formatNumber(group.openCount)} open. It began <Time at={group.firstFailureAt} /> and{' '}
      {arriving ? (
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
function Paused({ groups }: { groups: Group[] }): ReactNode {
  const paused = groups
    .flatMap(({ replays }) => replays)
    .filter(({ status }) => status === 'paused');
  const ids = [...new Set(paused.map(({ id }) => id))];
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

/** What broke, how much, since when, and whether it has stopped. `groups` come largest first. */
export function Headline({ groups, scope }: { groups: Group[]; scope: string }): ReactNode {
  const q = `state:open ${scope}`;
  const now = useNow();
  const arriving = new Set(groups.filter((group) => isArriving(group, now)).map(({ id }) => id))
    .size;
  const [largest] = groups;
  return (
    <Loaded query={useSummary(q)} rows={3}>
      {(summary) => (
        <section aria-label="Summary">
          <div className="flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1">
            <h2 className="text-xl font-semibold tracking-tight">
              <Link href={deadLettersHref(q)} className="hover:underline">
                {plural(summary.total, 'open dead letter')}
              </Link>{' '}
              {summary.total > 0 && (
                <span className="font-normal whitespace-nowrap text-ink-faint">
                  at {plural(summary.facets.destination.length, 'destination')}
                </span>
              )}
            </h2>
            <div className="flex flex-wrap gap-x-4">
              <Paused groups={groups} />
              <p
                className={clsx(
                  'flex items-center gap-1.5',
                  arriving > 0 ? 'font-medium text-danger' : 'text-ink-faint',
                )}
              >
                <span className="size-1.5 rounded-full bg-current" />
                {arriving > 0
                  ? `${plural(arriving, 'group')} still arriving`
                  : 'Nothing new in the last 5 minutes'}
              </p>
            </div>
          </div>
          {largest && !largest.part && largest.openCount > 0 && <Largest group={largest} />}
          <ByCategory summary={summary} q={q} />
        </section>
      )}
    </Loaded>
  );
}
