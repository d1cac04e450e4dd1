'use client';

import type { ReactNode } from 'react';
import { useLookBack } from '@/components/queries/rules';
import { Callout } from '@/components/ui/callout';
import { Loaded } from '@/components/ui/states';
import { formatNumber } from '@/domain/common/format';
import type { LookBack, Rule } from '@/domain/rules/replies';
import { listLookBackWarnings, summariseLookBack } from '@/domain/rules/words';

function nameDay(daysAgo: number): string {
  return daysAgo === 0 ? '24 h' : `${daysAgo}d ago`;
}

/** A bar for each day: what matched, and within it what the rule takes. */
function Days({ days }: Pick<LookBack, 'days'>): ReactNode {
  const most = Math.max(1, ...days.map(({ matched }) => matched));
  return (
    <ol
      aria-label="Taken on each day"
      className="grid max-w-md grid-cols-7 gap-1.5 text-center text-2xs text-ink-faint"
    >
      {days.map(({ from, matched, taken }, index) => (
        <li key={from}>
          <div className="flex h-18 flex-col justify-end border-b">
            <span className={taken > 0 ? 'text-xs font-medium text-ink' : 'text-xs'}>
              {formatNumber(taken)}
              <span className="sr-only"> of {formatNumber(matched)}, </span>
            </span>
            <div
              style={{ height: `${(matched / most) * 3.25}rem` }}
              className="flex flex-col justify-end overflow-hidden rounded-t-xs bg-line-strong"
            >
              <div
                style={{ height: `${(taken / Math.max(1, matched)) * 100}%` }}
                className="bg-accent-solid"
              />
            </div>
          </div>
          <span className="whitespace-nowrap">{nameDay(days.length - 1 - index)}</span>
        </li>
      ))}
    </ol>
  );
}

export function LookBackView({
  past,
  action,
}: {
  past: LookBack;
  action: Rule['action'];
}): ReactNode {
  return (
    <div className="flex flex-col gap-3">
      <p role="status" className="font-medium">
        {summariseLookBack(past, action)}
      </p>
      {past.matched > 0 && <Days days={past.days} />}
      {past.left.length > 0 && (
        <ul aria-label="Left to people" className="flex flex-col gap-1 text-ink-muted">
          {past.left.map(({ reason, count }) => (
            <li key={reason}>
              <b className="font-medium text-ink">{formatNumber(count)} left:</b> {reason}.
            </li>
          ))}
        </ul>
      )}
      {listLookBackWarnings(past, action).map((warning) => (
        <Callout key={warning} tone="warning">
          {warning}
        </Callout>
      ))}
    </div>
  );
}

/** Of a rule as it is stored, for someone who may operate in its team. */
export function StoredLookBack({ rule }: { rule: Rule }): ReactNode {
  const query = useLookBack(JSON.stringify({ slug: rule.slug }), rule.termsHash);
  return (
    <Loaded query={query} rows={3}>
      {(past) => <LookBackView past={past} action={rule.action} />}
    </Loaded>
  );
}
