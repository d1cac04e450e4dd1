'use client';

import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { batchItemsHref } from '@/components/links/batches';
import { useBatchItems } from '@/components/queries/batches';
import { Badge } from '@/components/ui/badge';
import { LinkButton } from '@/components/ui/button';
import { CategoryIcon } from '@/components/ui/category-badge';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { Card, Section } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Tabs } from '@/components/ui/tabs';
import { ITEM_OUTCOMES, type ItemOutcome } from '@/domain/batches/batch';
import type { Batch, BatchItem } from '@/domain/batches/replies';
import { formatNumber } from '@/domain/common/format';
import { OutcomeDot, outcomesIn } from './outcome-bar';
import { OUTCOME_WORDS } from './words';

/** Before a batch starts its items are a sample, and must not push the rest of the plan away. */
const SAMPLE_SIZE = 5;
const PAGE_SIZE = 20;
/** Beside these, a bare error would read as the reply to this send. */
const DELIVERED: ItemOutcome[] = ['accepted', 'confirmed', 'unconfirmed'];

interface ItemLinkProps {
  item: BatchItem;
  /** It is what `j` and `k` stop at. */
  inRow?: boolean;
}

export function ItemLink({ item: { deadLetter }, inRow }: ItemLinkProps): ReactNode {
  return (
    <Link
      data-row-link={inRow || undefined}
      href={`/dead-letters/${deadLetter.id}`}
      className="font-mono text-xs hover:underline"
    >
      <ExactText>{deadLetter.event.id}</ExactText>
    </Link>
  );
}

function Row({ item, showsOutcome }: { item: BatchItem; showsOutcome: boolean }): ReactNode {
  const { deadLetter, revision, outcome, detail } = item;
  return (
    <Tr className="max-sm:flex max-sm:flex-wrap max-sm:justify-between max-sm:py-2 max-sm:*:h-auto max-sm:*:py-0.5">
      <Td>
        <div className="flex items-center gap-2">
          <span className="max-w-48 truncate">
            <ItemLink item={item} inRow />
          </span>
          {revision > 0 && <Badge tone="accent">Revision {revision}</Badge>}
        </div>
      </Td>
      <Td className="max-w-44 truncate text-ink-muted max-sm:hidden">{deadLetter.event.type}</Td>
      {showsOutcome && (
        <Td className="whitespace-nowrap">
          <OutcomeDot outcome={outcome} />{' '}
          <span className="ml-1">{OUTCOME_WORDS[outcome].label}</span>
        </Td>
      )}
      <Td className="w-full text-ink-muted sm:max-w-0 sm:min-w-56">
        {detail ?? (
          <div className="flex items-center gap-1.5" title={deadLetter.cause}>
            <CategoryIcon category={deadLetter.category} />
            <span className="truncate">
              {DELIVERED.includes(outcome) && 'Earlier: '}
              <ExactText>{deadLetter.cause}</ExactText>
            </span>
          </div>
        )}
      </Td>
    </Tr>
  );
}

export function Items({ batch }: { batch: Batch }): ReactNode {
  const [outcome, setOutcome] = useQueryState('outcome', parseAsStringLiteral(ITEM_OUTCOMES));
  const query = useBatchItems(batch, { limit: batch.startedAt ? PAGE_SIZE : SAMPLE_SIZE, outcome });
  const outcomes = outcomesIn(batch.counts);
  const showsOutcome = batch.startedAt !== null || batch.counts.waiting < batch.total;
  const tabs = outcomes.map((value) => ({
    value,
    label: OUTCOME_WORDS[value].label,
    count: formatNumber(batch.counts[value]),
  }));

  return (
    <Section
      title="Items"
      actions={
        <LinkButton size="sm" variant="ghost" href={batchItemsHref(batch.id, outcome)}>
          Open in the list
        </LinkButton>
      }
    >
      <Card flush>
        {(outcomes.length > 1 || outcome) && (
          <Tabs
            label="Outcome"
            value={outcome ?? 'all'}
            onChange={(value) => void setOutcome(value === 'all' ? null : value)}
            options={[{ value: 'all', label: 'All', count: formatNumber(batch.total) }, ...tabs]}
            className="border-b px-1"
          />
        )}
        <Loaded query={query} rows={Math.min(batch.total, SAMPLE_SIZE)}>
          {(items) =>
            items.length === 0 ? (
              <EmptyState title="No items to show" />
            ) : (
              <Table label="Items" className="max-sm:block">
                <thead className="max-sm:hidden">
                  <tr>
                    <Th>Event</Th>
                    <Th className="max-sm:hidden">Type</Th>
                    {showsOutcome && <Th>Outcome</Th>}
                    <Th>
                      Latest failure
                      {batch.action === 'correct'
                        ? ', or why it was left alone'
                        : batch.counts.skipped > 0 && ', or why it was skipped'}
                    </Th>
                  </tr>
                </thead>
                <tbody className="max-sm:block max-sm:*:first:border-t-0">
                  {items.map((item) => (
                    <Row key={item.deadLetter.id} {...{ item, showsOutcome }} />
                  ))}
                </tbody>
              </Table>
            )
          }
        </Loaded>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}
