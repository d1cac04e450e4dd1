'use client';

import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { destinationHref } from '@/components/links/destinations';
import { Link } from '@/components/ui/link';
import { can } from '@/domain/access/abilities';
import type { BatchDetail } from '@/domain/batches/replies';
import { countItems, sayAmount, sayItems, sayUncounted } from '@/domain/destinations/impact-words';
import type { CurrencySum } from '@/domain/destinations/replies';

function Sum({ sum }: { sum: CurrencySum }): ReactNode {
  return (
    <li className="min-w-0">
      <span className="text-xl font-semibold tracking-tight wrap-anywhere">{sayAmount(sum)}</span>{' '}
      <span className="text-ink-muted">{sayItems(sum)}</span>
    </li>
  );
}

/** The money in a batch, and how many items are not in those sums. */
export function ImpactSums({ batch }: { batch: BatchDetail }): ReactNode {
  const me = useMe();
  const { impact, destination, owner } = batch;
  if (!impact || countItems(impact) === 0) return null;
  const { sums, unreadableCount, hiddenCount } = impact;
  return (
    <div role="group" aria-label="Impact" className="flex flex-col gap-1">
      {sums.length > 0 && (
        <ul className="flex flex-wrap gap-x-6 gap-y-1">
          {sums.map((sum) => (
            <Sum key={sum.currency} sum={sum} />
          ))}
        </ul>
      )}
      {unreadableCount > 0 && (
        <p className="text-warning">{sayUncounted(unreadableCount, 'unreadable')}</p>
      )}
      {hiddenCount > 0 && (
        <p className="text-warning">
          {sayUncounted(hiddenCount, 'hidden')}{' '}
          {can(me, 'configure', owner) ? (
            <Link href={destinationHref(destination)} className="link">
              Make amounts visible
            </Link>
          ) : (
            'An admin can make amounts visible.'
          )}
        </p>
      )}
    </div>
  );
}
