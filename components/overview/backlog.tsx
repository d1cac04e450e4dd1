import clsx from 'clsx';
import type { ReactNode } from 'react';
import { StaleNotice } from '@/components/batches/stale-notice';
import { openItemsHref } from '@/components/links/overview';
import { useSummary } from '@/components/queries/dead-letters';
import { CATEGORY_LOOK, CategoryBadge } from '@/components/ui/category-badge';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import type { Category } from '@/domain/causes/category';
import { formatNumber } from '@/domain/common/format';

interface BacklogProps {
  by: 'category' | 'owner';
  destination: string | null;
}

/** The dead letters that are open now, whatever the span. */
export function Backlog({ by, destination }: BacklogProps): ReactNode {
  const query = useSummary(destination ? `state:open destination:${destination}` : 'state:open');
  return (
    <Section title={`Open dead letters by ${by}`}>
      <StaleNotice query={query} />
      <Card flush>
        <Loaded query={query} rows={2}>
          {({ total, facets }) =>
            total === 0 ? (
              <p className="px-4 py-3 text-ink-faint">None is open.</p>
            ) : (
              <ul className="py-1.5">
                {facets[by].map(({ value, count }) => (
                  <li key={value}>
                    <Link
                      href={openItemsHref(destination, `${by}:${value}`)}
                      className="grid h-7 grid-cols-[9rem_1fr_3.5rem] items-center gap-2 px-4 -outline-offset-2 hover:bg-sunken"
                    >
                      {by === 'category' ? (
                        <CategoryBadge category={value as Category} plain />
                      ) : (
                        <span className="truncate">{value}</span>
                      )}
                      <span
                        style={{ width: `${(count / total) * 100}%` }}
                        className={clsx(
                          'h-1.5 min-w-0.5 rounded-xs bg-current',
                          by === 'category'
                            ? CATEGORY_LOOK[value as Category].colour
                            : 'text-control',
                        )}
                      />
                      <span className="text-right font-medium">{formatNumber(count)}</span>
                    </Link>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
    </Section>
  );
}
