import { ArrowRight, Send } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { correctManyHref, deadLettersHref } from '@/components/api/links';
import { useMe } from '@/components/api/use-me';
import { StartBatchDialog } from '@/components/batches/start-batch-dialog';
import { destinationHref } from '@/components/destinations/links';
import { Button, LinkButton } from '@/components/ui/button';
import { CategoryBadge } from '@/components/ui/category-badge';
import { useNow } from '@/components/ui/clock';
import { formatNumber } from '@/components/ui/format';
import { Time } from '@/components/ui/time';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { permit, refused } from '@/domain/access';
import { CATEGORY_TEXT } from '@/domain/category';
import type { Group } from '@/domain/dead-letter';
import { isArriving, KIND_OF } from './kinds';
import { groupQuery, heldQuery } from './queries';
import { Sparkline } from './sparkline';

export const GROUP_GRID =
  'grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1.5 px-3 @4xl:grid-cols-[minmax(0,1fr)_7rem_4.5rem_4.5rem_5rem_15.5rem]';

function NextStep({ group, focused }: { group: Group; focused: boolean }): ReactNode {
  const [replaying, setReplaying] = useState(false);
  const { category, owner, openCount, destination } = group;
  const byRole = permit(useMe(), 'operate', owner);
  const permission = openCount > 0 ? byRole : refused('Nothing in this group is open.');
  const replay = { permission, onClick: () => setReplaying(true) };
  useHotkeys({ r: focused && permission.allowed ? replay.onClick : undefined });

  const { nextStep } = CATEGORY_TEXT[category];
  const inSettings = category === 'authentication' || category === 'configuration';
  const q = groupQuery(group);
  const correctable = category === 'invalid_contract' && permission.allowed;
  const itemsHref = correctable ? correctManyHref({ q }) : deadLettersHref(q);
  const href = inSettings ? destinationHref(destination) : itemsHref;
  return (
    <div className="relative col-span-full flex gap-1 justify-self-start @4xl:col-span-1 @4xl:justify-self-stretch @4xl:pl-3">
      {KIND_OF[category] === 'temporary' ? (
        <Button size="sm" icon={Send} {...replay}>
          {nextStep}
        </Button>
      ) : (
        <>
          <LinkButton size="sm" icon={ArrowRight} href={href}>
            {nextStep}
          </LinkButton>
          <Button
            size="sm"
            variant="ghost"
            icon={Send}
            aria-label="Replay this group"
            className="ml-auto"
            {...replay}
          />
        </>
      )}
      <StartBatchDialog
        action="replay"
        selection={{ q: groupQuery(group) }}
        count={openCount}
        open={replaying}
        onOpenChange={setReplaying}
      />
    </div>
  );
}

export function GroupRow({ group }: { group: Group }): ReactNode {
  const [focused, setFocused] = useState(false);
  const arriving = isArriving(group, useNow());
  return (
    <li
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
      className={`${GROUP_GRID} relative border-t py-2 hover:bg-sunken has-[[data-row-link]:focus-visible]:bg-selected`}
    >
      <div className="min-w-0">
        <Link
          data-row-link
          href={deadLettersHref(groupQuery(group))}
          title={group.title}
          className="block truncate font-medium outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2"
        >
          {group.title}
        </Link>
        <p className="flex flex-wrap items-center gap-x-3 text-xs wrap-anywhere text-ink-muted">
          <CategoryBadge category={group.category} plain />
          <span>{group.destination}</span>
          <span className="text-ink-faint">owned by {group.owner}</span>
          <span className="text-ink-faint @4xl:hidden">
            {arriving ? (
              <b className="font-medium text-danger">still arriving</b>
            ) : (
              <Time at={group.lastFailureAt} />
            )}
          </span>
        </p>
      </div>
      <div className="relative @max-4xl:hidden">
        <Sparkline group={group} />
      </div>
      <div className="flex flex-col items-end">
        <span className="text-base font-semibold">
          {formatNumber(group.openCount)}
          <span className="sr-only"> open</span>
        </span>
        {group.heldCount > 0 && (
          <Link
            href={deadLettersHref(heldQuery(group))}
            className="relative -my-1 py-1 text-xs whitespace-nowrap text-accent hover:underline"
          >
            {formatNumber(group.heldCount)} held
          </Link>
        )}
      </div>
      <div className="text-right text-ink-faint @max-4xl:hidden">
        <span className="sr-only">First failure </span>
        <Time at={group.firstFailureAt} className="relative" />
      </div>
      <div className="text-right text-ink-muted @max-4xl:hidden">
        <span className="sr-only">Latest failure </span>
        <Time at={group.lastFailureAt} className="relative" />
        {arriving && <span className="block text-xs font-medium text-danger">Still arriving</span>}
      </div>
      <NextStep group={group} focused={focused} />
    </li>
  );
}
