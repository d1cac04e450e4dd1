'use client';

import clsx from 'clsx';
import { Check, Minus, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePathMatches } from '@/components/queries/destinations';
import { useSettled } from '@/components/ui/use-settled';
import { formatNumber, plural } from '@/domain/common/format';
import type { PathUse } from '@/domain/masking/path-matches';
import { pointerPatternSchema } from '@/domain/masking/pointer-pattern';
import type { PathMatches } from '@/domain/masking/replies';

const COUNT_AFTER_MS = 400;

function describe({ sampled, matched, unreadable }: PathMatches): string {
  if (matched === null) return 'Inside a path that is masked';
  if (sampled === 0) return 'No recent item to try it on';
  const found = `Matches ${matched === 0 ? 'none' : formatNumber(matched)} of ${plural(sampled, 'recent item')}`;
  return unreadable > 0 ? `${found}; ${formatNumber(unreadable)} cannot be read as JSON` : found;
}

function PathRow({ slug, path, as }: { slug: string; path: string; as: PathUse }): ReactNode {
  const { data, error } = usePathMatches(slug, path, as);
  const misses = data?.matched === 0 && data.sampled > 0;
  const Icon = misses ? TriangleAlert : data?.matched ? Check : Minus;
  return (
    <li className="flex flex-wrap items-baseline justify-between gap-x-4 px-2.5 py-1.5">
      <code className="min-w-0 wrap-anywhere">{path}</code>
      <span className={clsx('flex items-center gap-1', misses ? 'text-warning' : 'text-ink-faint')}>
        {data ? describe(data) : error ? 'Could not be counted' : 'Counting…'}
        <Icon aria-hidden className="size-3.5 shrink-0" />
      </span>
    </li>
  );
}

/** What each typed path finds in a destination's latest dead letters. */
export function PathMatchList(props: {
  slug: string;
  label: string;
  lines: string;
  as: PathUse;
}): ReactNode {
  const typed = useSettled(props.lines, COUNT_AFTER_MS).split('\n');
  const paths = [...new Set(typed.map((line) => line.trim()))].filter(
    (path) => pointerPatternSchema.safeParse(path).success,
  );
  if (paths.length === 0) return null;
  return (
    <ul aria-label={props.label} className="divide-y rounded-md border bg-sunken text-xs">
      {paths.map((path) => (
        <PathRow key={path} slug={props.slug} path={path} as={props.as} />
      ))}
    </ul>
  );
}
