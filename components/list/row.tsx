import clsx from 'clsx';
import { GitFork, Pencil } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { ItemState } from '@/components/dead-letter/item-state';
import { deadLetterHref } from '@/components/links/dead-letters';
import { CategoryBadge, CategoryIcon } from '@/components/ui/category-badge';
import { TickBox } from '@/components/ui/checkbox';
import { ExactText } from '@/components/ui/exact-text';
import { STATE_LOOK } from '@/components/ui/state-badge';
import { Time } from '@/components/ui/time';
import { CATEGORY_TEXT } from '@/domain/causes/category';
import { formatNumber } from '@/domain/common/format';
import type { DeadLetter } from '@/domain/events/replies';

/** The cause takes what is left. The others give way to it, beside the panel or on a phone. */
export const COLUMN = {
  tick: 'w-10 pr-0! pl-4! text-clip! md:w-11 md:pl-5!',
  event: 'w-52 @max-3xl:w-44 @max-lg:w-auto @7xl:w-64',
  cause: '@max-lg:hidden',
  category: 'w-36 @max-[92rem]:hidden',
  destination: 'w-30 @max-4xl:hidden',
  owner: 'w-22 @max-6xl:hidden',
  first: 'w-18 text-right @max-5xl:hidden',
  latest: 'w-19 text-right',
  attempts: 'w-18 text-right @max-5xl:hidden',
  state: 'w-30 pl-4! @max-3xl:w-8 @max-3xl:pl-1!',
};

/** With no room for the category's column, its icon stands before the cause. */
function Cause({ item: { cause, category } }: { item: DeadLetter }): ReactNode {
  const { label } = CATEGORY_TEXT[category];
  return (
    <div className="flex items-center gap-1.5 text-ink">
      <span role="img" aria-label={label} title={label} className="@min-[92rem]:hidden">
        <CategoryIcon category={category} />
      </span>
      <span title={cause} className="truncate">
        <ExactText>{cause}</ExactText>
      </span>
    </div>
  );
}

interface RowProps {
  item: DeadLetter;
  index: number;
  ticked: boolean;
  current: boolean;
  /** One row is, so that Tab leaves the list at once. */
  tabbable: boolean;
}

/** It has no handlers: the table takes the events of all its rows. */
export const Row = memo(function Row({
  item,
  index,
  ticked,
  current,
  tabbable,
}: RowProps): ReactNode {
  const { id, event } = item;
  const tabIndex = tabbable ? undefined : -1;
  return (
    <tr
      data-index={index}
      aria-rowindex={index + 2}
      aria-current={current || undefined}
      className={clsx(
        'h-(--row) cursor-pointer scroll-mt-8 scroll-mb-(--bar) text-ink-muted *:truncate *:border-b *:px-2',
        ticked ? 'bg-selected' : 'hover:bg-sunken aria-[current]:bg-hover',
      )}
    >
      <td
        data-tick
        className={clsx(COLUMN.tick, current && 'shadow-[inset_2px_0_var(--color-accent)]')}
      >
        <TickBox aria-label={`Select ${event.id}`} checked={ticked} tabIndex={tabIndex} />
      </td>
      <td className={COLUMN.event}>
        <div className="flex items-center gap-1.5">
          <a
            data-row-link={id}
            href={deadLetterHref(id)}
            title={`${event.source} / ${event.id}`}
            tabIndex={tabIndex}
            className="-mx-1 flex min-w-0 px-1 font-mono text-xs leading-6 -outline-offset-2"
          >
            <span className="min-w-6 shrink-1000 truncate font-sans text-ink-faint @lg:@max-3xl:hidden">
              {event.source}
            </span>
            <span className="px-0.5 font-sans text-ink-faint @lg:@max-3xl:hidden">/</span>
            <span className="truncate text-ink">
              <ExactText>{event.id}</ExactText>
            </span>
          </a>
          {item.corrected && (
            <Pencil role="img" aria-label="Corrected" className="size-3 shrink-0 text-accent" />
          )}
          {item.conflict && (
            <GitFork
              role="img"
              aria-label="Conflicting bodies"
              className="size-3 shrink-0 text-warning"
            />
          )}
        </div>
        <div className="text-xs @lg:hidden">
          <Cause item={item} />
        </div>
      </td>
      <td className={COLUMN.cause}>
        <Cause item={item} />
      </td>
      <td className={COLUMN.category}>
        <CategoryBadge category={item.category} plain />
      </td>
      <td title={item.destination} className={COLUMN.destination}>
        {item.destination}
      </td>
      <td title={item.owner} className={COLUMN.owner}>
        {item.owner}
      </td>
      <td className={clsx(COLUMN.first, 'text-ink-faint')}>
        <Time at={item.firstAttemptAt} />
      </td>
      <td className={COLUMN.latest}>
        <Time at={item.lastAttemptAt} />
      </td>
      <td className={COLUMN.attempts}>{formatNumber(item.attemptCount)}</td>
      <td title={STATE_LOOK[item.state].label} className={COLUMN.state}>
        {/* A narrow list shows the icon alone, and keeps the word for a screen reader. */}
        <div className="flex @max-3xl:text-[0px]">
          <ItemState item={item} />
        </div>
      </td>
    </tr>
  );
});
