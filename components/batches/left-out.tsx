import type { ReactNode } from 'react';
import { batchHref } from '@/components/links/batches';
import { deadLettersHref } from '@/components/links/dead-letters';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import type { BatchDetail } from '@/domain/batches/replies';
import { querySubset } from '@/domain/batches/subsets';
import { formatNumber, plural } from '@/domain/common/format';
import type { LeftOut as LeftOutItems } from '@/domain/common/replies';

type WithLeftOut = BatchDetail | { id?: never; destination?: never; leftOut: LeftOutItems[] };

function queryLeftOut(
  batch: WithLeftOut,
  { count, ids }: LeftOutItems,
  index: number,
): string | null {
  if (count === ids.length) return `item:${ids.join()}`;
  return batch.id === undefined
    ? null
    : querySubset(batch, { of: 'left-out', position: index + 1 });
}

/** A count that opens exactly its items, or is no link. */
export function Counted({ q, children }: { q: string | null; children: ReactNode }): ReactNode {
  if (q === null) return children;
  return (
    <Link href={deadLettersHref(q)} className="link">
      {children}
    </Link>
  );
}

/** Of a batch, or of a whole selection, which has no destination of its own. */
export function LeftOut({ batch }: { batch: WithLeftOut }): ReactNode {
  const total = batch.leftOut.reduce((sum, { count }) => sum + count, 0);
  if (total === 0) return null;
  return (
    <Section title={`${formatNumber(total)} left out`}>
      <Card flush>
        <ul className="divide-y">
          {batch.leftOut.map((entry, index) => {
            const {
              reason,
              count,
              destination,
              batchId,
              ids: [example],
            } = entry;
            const q = queryLeftOut(batch, entry, index);
            return (
              <li
                key={`${destination} ${reason}`}
                className="flex flex-wrap items-baseline gap-x-3 px-3 py-2"
              >
                <span className="font-medium sm:min-w-16">
                  <Counted q={q}>{plural(count, 'item')}</Counted>
                </span>
                <span className="min-w-0 flex-1 basis-72 wrap-anywhere text-ink-muted">
                  {destination && destination !== batch.destination && (
                    <span className="text-ink">{destination} · </span>
                  )}
                  {reason}
                </span>
                {batchId && (
                  <Link href={batchHref(batchId)} className="link">
                    Open batch {batchId}
                  </Link>
                )}
                {!batchId && q === null && example && (
                  <Link href={`/dead-letters/${example}`} className="link">
                    Open one
                  </Link>
                )}
              </li>
            );
          })}
        </ul>
      </Card>
    </Section>
  );
}
