import clsx from 'clsx';
import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import { typeTerm } from '@/components/queries/groups';
import { CATEGORY_LOOK } from '@/components/ui/category-badge';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { Tooltip } from '@/components/ui/tooltip';
import type { Variation } from '@/domain/causes/replies';
import { formatDuration, formatNumber, plural } from '@/domain/common/format';
import { UNFINISHED } from '@/domain/events/dead-letter';
import { TREND_BUCKET_MS } from '@/domain/triage/group';
import type { GroupDetail, GroupSample, Spread } from '@/domain/triage/group-replies';

type Props = { group: GroupDetail };

function describeSpan(bucketsAgo: number): string {
  const start = formatDuration((bucketsAgo + 1) * TREND_BUCKET_MS);
  return bucketsAgo === 0
    ? `in the last ${start}`
    : `from ${start} to ${formatDuration(bucketsAgo * TREND_BUCKET_MS)} ago`;
}

export function Trend({ group }: Props): ReactNode {
  const { id, trend, category, openCount, heldCount, totalCount } = group;
  const peak = Math.max(...trend);
  const span = formatDuration(trend.length * TREND_BUCKET_MS);
  const label = `New failures in each ${formatDuration(TREND_BUCKET_MS)}, peak ${formatNumber(peak)}`;
  const counts = [
    { name: 'open', count: openCount, states: 'open' },
    { name: 'held', count: heldCount, states: 'held,unconfirmed' },
    { name: 'closed', count: totalCount - openCount - heldCount, states: 'resolved,discarded' },
  ];
  return (
    <Card role="region" aria-label="Trend" className="flex flex-col gap-2">
      <div className="-mx-2 -mt-1 flex flex-wrap gap-x-3">
        {counts.map(({ name, count, states }) => (
          <Link
            key={name}
            href={deadLettersHref(`group:${id} state:${states}`)}
            className="rounded-md px-2 text-ink-faint hover:bg-hover"
          >
            <span
              className={clsx(
                'mr-1 text-2xl font-semibold tracking-tight',
                count > 0 && 'text-ink',
              )}
            >
              {formatNumber(count)}
            </span>{' '}
            {name}
          </Link>
        ))}
      </div>
      <div
        role="img"
        aria-label={label}
        className={clsx('flex h-20 gap-0.5 border-b sm:gap-1', CATEGORY_LOOK[category].colour)}
      >
        {trend.map((count, index) => (
          <Tooltip
            key={index}
            content={`${plural(count, 'item')} ${describeSpan(trend.length - 1 - index)}`}
          >
            <div className="flex flex-1 items-end hover:bg-hover">
              {count > 0 && (
                <div
                  style={{ height: `${(count / peak) * 100}%` }}
                  className="min-h-0.75 w-full rounded-t-xs bg-current opacity-80"
                />
              )}
            </div>
          </Tooltip>
        ))}
      </div>
      <p aria-hidden className="flex justify-between text-xs text-ink-faint">
        <span>{span} ago</span>
        <span>{label}</span>
        <span>Now</span>
      </p>
    </Card>
  );
}

/** The items that a group's spreads and its sample are taken from. */
export function spreadScope({ id, openCount, heldCount }: GroupDetail): string {
  return clsx(`group:${id}`, openCount + heldCount > 0 && UNFINISHED);
}

interface BarsProps extends Spread {
  none?: string;
  hrefOf?: (value: string | null) => string;
}

function Bars({ values, others, none, hrefOf }: BarsProps): ReactNode {
  const peak = values[0]?.count ?? 1;
  const row = 'relative isolate flex h-6.5 items-center justify-between gap-3 rounded-sm px-2';
  return (
    <ul className="flex flex-col gap-0.5">
      {values.map(({ value, count }) => {
        const bar = (
          <>
            <span
              style={{ width: `${(count / peak) * 100}%` }}
              className="absolute inset-y-0 left-0 -z-10 rounded-sm bg-hover"
            />
            <span
              title={value ?? undefined}
              className={clsx('truncate', value && 'font-mono text-xs')}
            >
              {value ?? none}
            </span>{' '}
            <span className="font-medium">{formatNumber(count)}</span>
          </>
        );
        return (
          <li key={value} className={clsx(!hrefOf && row)}>
            {hrefOf ? (
              <Link href={hrefOf(value)} className={clsx(row, 'hover:underline')}>
                {bar}
              </Link>
            ) : (
              bar
            )}
          </li>
        );
      })}
      {others > 0 && <li className="px-2 text-ink-faint">and {plural(others, 'other item')}</li>}
    </ul>
  );
}

const SPREADS = {
  type: { title: 'By event type', none: 'No type', term: typeTerm },
  status: {
    title: 'By status',
    none: 'No status',
    term: (value: string | null, { values }: Spread) =>
      value
        ? `status:${value}`
        : clsx(values.map((other) => other.value && `-status:${other.value}`)),
  },
};

export function SpreadBy({ group, field }: Props & { field: keyof typeof SPREADS }): ReactNode {
  const { title, none, term } = SPREADS[field];
  const spread = group.spread[field];
  if (field === 'status' && spread.values.every(({ value }) => value === null)) return null;
  return (
    <Section title={title} description={group.spread.capped && 'Of the latest items only.'}>
      <Bars
        {...spread}
        none={none}
        hrefOf={(value) => deadLettersHref(clsx(spreadScope(group), term(value, spread)))}
      />
    </Section>
  );
}

const VARIATION_TITLE: Record<Variation['kind'], string> = {
  cause: 'By cause',
  host: 'By host',
  url: 'By address',
  path: 'By path',
  user: 'By user',
  duration: 'By duration',
  value: 'By value',
};

/** What stood at the blanks of the group's title. */
export function Variations({
  group,
  sample,
}: Props & { sample: GroupSample | undefined }): ReactNode {
  const count = group.openCount + group.heldCount || group.totalCount;
  return sample?.variation.map((variation, index) => (
    <Section
      key={index}
      title={VARIATION_TITLE[variation.kind]}
      description={sample.size < count && `Of the latest ${plural(sample.size, 'item')}.`}
    >
      <Bars {...variation} />
    </Section>
  ));
}
