import type { ReactNode } from 'react';
import { eventsHref } from '@/components/links/events';
import { openItemsHref } from '@/components/links/overview';
import { CATEGORY_LOOK } from '@/components/ui/category-badge';
import { CATEGORIES, CATEGORY_TEXT } from '@/domain/causes/category';
import { formatDuration, formatNumber, plural } from '@/domain/common/format';
import { EXHAUSTING_STOPS, type Traffic } from '@/domain/triage/overview';
import type { Overview } from '@/domain/triage/replies';
import { Chart, type Series } from './chart';
import { SignalCard, type Figure } from './signal-card';
import { TRAFFIC_TEXT } from './words';

export interface SignalProps {
  overview: Overview;
  traffic: Traffic;
}

const UNFINISHED = 'waiting,sending,retrying,unconfirmed';
const NOTHING_ENDED = 'Nothing in this span';
const PALE = 'text-accent/40';

const WAITING_SERIES: Series = {
  label: 'Oldest waiting',
  colour: 'text-warning',
  valueOf: ({ age }) => age.oldestWaitingMs,
};
const AGE_SERIES: Series[] = [
  { label: 'Longest', colour: PALE, valueOf: ({ age }) => age.maxMs },
  { label: 'Average', colour: 'text-accent-solid', valueOf: ({ age }) => age.meanMs },
];

export function AgeSignal({ overview, traffic }: SignalProps): ReactNode {
  const { total, buckets } = overview[traffic];
  const { meanMs, maxMs } = total.age;
  const { count, capped, oldest } = overview.waiting;
  const isLive = traffic === 'live';

  const mean = meanMs !== null && { value: formatDuration(meanMs), label: 'on average' };
  const waiting: Figure | false = isLive &&
    oldest !== null && {
      value: formatDuration(oldest.ageMs),
      label: `oldest waiting now, at ${oldest.destination}${oldest.paused ? ', which is paused' : ''}`,
      colour: oldest.ageMs >= 60_000 && 'text-warning',
    };
  return (
    <SignalCard
      title="Accepted event age"
      meaning={TRAFFIC_TEXT[traffic].age}
      headline={waiting || mean || null}
      details={[
        isLive && {
          value: formatNumber(count, capped),
          label: 'waiting now',
          href: eventsHref({ destination: overview.destination, state: UNFINISHED }),
        },
        waiting && mean,
        maxMs !== null && { value: formatDuration(maxMs), label: 'at the longest' },
      ]}
    >
      <Chart
        title="Accepted event age"
        unit="duration"
        series={isLive ? [WAITING_SERIES, ...AGE_SERIES] : AGE_SERIES}
        empty={NOTHING_ENDED}
        {...{ overview, buckets }}
      />
    </SignalCard>
  );
}

const ATTEMPT_SERIES: Series[] = [
  { label: 'Most', colour: PALE, valueOf: ({ attempts }) => attempts.max },
  { label: 'Average', colour: 'text-accent-solid', valueOf: ({ attempts }) => attempts.mean },
];

export function AttemptsSignal({ overview, traffic }: SignalProps): ReactNode {
  const { total, buckets } = overview[traffic];
  const { mean, max, retried } = total.attempts;
  const { retrying, capped } = overview.waiting;
  const label = `on average, over ${plural(total.count, 'event')}`;
  return (
    <SignalCard
      title="Attempts per event"
      meaning={TRAFFIC_TEXT[traffic].attempts}
      headline={mean === null ? null : { value: formatNumber(mean), label }}
      details={[
        traffic === 'live' && {
          value: formatNumber(retrying, capped),
          label: 'retrying now',
          href: eventsHref({ destination: overview.destination, state: 'retrying' }),
          colour: retrying > 0 && 'text-warning',
        },
        max !== null && { value: formatNumber(retried), label: 'had a retry' },
        max !== null && { value: formatNumber(max), label: 'at the most' },
      ]}
    >
      <Chart
        title="Attempts per event"
        unit="ratio"
        series={ATTEMPT_SERIES}
        empty={NOTHING_ENDED}
        {...{ overview, buckets }}
      />
    </SignalCard>
  );
}

export function ExhaustionSignal({ overview, traffic }: SignalProps): ReactNode {
  const { total, buckets } = overview[traffic];
  const { count, byCategory, stopped } = total.exhaustion;
  const categories = CATEGORIES.filter((category) => byCategory[category]);
  const isReported = traffic === 'reported';
  const related = isReported
    ? { label: 'Open dead letters that a sender gave up on', terms: 'stop:reported,collected' }
    : {
        label: 'Open dead letters that ran out of retries',
        terms: `stop:${EXHAUSTING_STOPS.join()}`,
      };
  const headline = {
    value: formatNumber(count),
    label: `of ${formatNumber(total.count)} ran out of retries`,
    colour: count > 0 && 'text-danger',
  };
  return (
    <SignalCard
      title="Retry exhaustion"
      meaning={TRAFFIC_TEXT[traffic].exhaustion}
      headline={total.count > 0 ? headline : null}
      related={
        count > 0 && {
          label: related.label,
          href: openItemsHref(overview.destination, related.terms),
        }
      }
      details={[
        ...categories.map((category) => ({
          value: formatNumber(byCategory[category] ?? 0),
          label: CATEGORY_TEXT[category].label.toLowerCase(),
        })),
        stopped > 0 && {
          value: formatNumber(stopped),
          label: isReported ? 'more failed with no retry' : 'more failed with retries to spare',
        },
      ]}
    >
      <Chart
        title="Retry exhaustion"
        unit="count"
        series={categories.map((category) => ({
          label: CATEGORY_TEXT[category].label,
          colour: CATEGORY_LOOK[category].colour,
          valueOf: ({ exhaustion }) => exhaustion.byCategory[category] ?? 0,
        }))}
        empty={total.count > 0 ? 'Nothing ran out of retries' : NOTHING_ENDED}
        {...{ overview, buckets }}
      />
    </SignalCard>
  );
}
