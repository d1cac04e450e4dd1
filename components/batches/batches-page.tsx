'use client';

import { Layers } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { batchHref } from '@/components/links/batches';
import { useBatches } from '@/components/queries/batches';
import { Button, LinkButton } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageHeader } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Tabs } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { LIVE_STATUSES } from '@/domain/batches/batch';
import type { Batch } from '@/domain/batches/replies';
import { nameRequester } from '@/domain/batches/requester';
import { describeCounts, OutcomeBar } from './outcome-bar';
import { StaleNotice } from './stale-notice';
import { BatchStatusBadge } from './status-badge';
import { ACTION_TEXT, describeBatch } from './words';

const VIEW_NAMES = ['all', 'active', 'ended', 'previews'] as const;
const VIEWS = {
  all: { label: 'All', status: null, empty: 'No batches yet' },
  active: {
    label: 'Active',
    status: [...LIVE_STATUSES, 'stopping'].join(),
    empty: 'Nothing is under way',
  },
  ended: {
    label: 'Ended',
    status: 'finished,cancelled,rejected,voided,expired',
    empty: 'No batch has ended yet',
  },
  previews: { label: 'Previews', status: 'preparing,draft', empty: 'No previews are open' },
};

function listedAt(batch: Batch): string {
  return batch.submittedAt ?? batch.createdAt;
}

function Row({ batch }: { batch: Batch }): ReactNode {
  const { icon: Icon } = ACTION_TEXT[batch.action];
  return (
    <Tr className="relative">
      <Td className="w-full max-w-0 min-w-48 py-2 md:pl-5">
        <div className="flex items-center gap-2 whitespace-nowrap">
          <Icon aria-hidden className="size-3.5 shrink-0 text-ink-faint" />
          <Link
            data-row-link
            href={batchHref(batch.id)}
            className="font-medium after:absolute after:inset-0"
          >
            {describeBatch(batch)}
          </Link>
          <span className="text-ink-faint">#{batch.id}</span>
        </div>
        <p className="truncate pl-5.5 text-xs text-ink-faint">{batch.reason}</p>
      </Td>
      <Td>
        <BatchStatusBadge {...batch} />
        <div className="mt-1 sm:hidden">
          <OutcomeBar batch={batch} />
        </div>
      </Td>
      <Td className="max-sm:hidden">
        <div className="w-56">
          <OutcomeBar batch={batch} />
          <p className="mt-1 truncate text-xs text-ink-faint">{describeCounts(batch.counts)}</p>
        </div>
      </Td>
      <Td className="max-w-44 truncate max-lg:hidden">{batch.destination}</Td>
      <Td className="max-w-44 truncate text-ink-muted max-xl:hidden">{nameRequester(batch)}</Td>
      <Td numeric className="text-ink-faint max-lg:hidden md:pr-5">
        <Time at={listedAt(batch)} className="relative" />
      </Td>
    </Tr>
  );
}

export function BatchTable({ batches }: { batches: Batch[] }): ReactNode {
  return (
    <Table label="Batches" className="border-b">
      <thead>
        <tr>
          <Th className="md:pl-5">Batch</Th>
          <Th>Status</Th>
          <Th className="max-sm:hidden">Progress</Th>
          <Th className="max-lg:hidden">Destination</Th>
          <Th className="max-xl:hidden">Requested by</Th>
          <Th numeric className="max-lg:hidden md:pr-5">
            When
          </Th>
        </tr>
      </thead>
      <tbody>
        {batches.map((batch) => (
          <Row key={batch.id} batch={batch} />
        ))}
      </tbody>
    </Table>
  );
}

export function BatchesPage(): ReactNode {
  const [view, setView] = useQueryState(
    'view',
    parseAsStringLiteral(VIEW_NAMES).withDefault('all'),
  );
  const query = useBatches({ status: VIEWS[view].status });
  const loaded = query.data ?? [];
  // Batches that turn up later wait behind a button, so that no row moves under the pointer.
  const [shown, setShown] = useState<{ view: string; since: string } | null>(null);
  const newest = loaded.map(listedAt).sort().at(-1);
  if (shown?.view !== view && newest && !query.isFetching) setShown({ view, since: newest });
  const isNew = (batch: Batch): boolean => shown?.view === view && listedAt(batch) > shown.since;
  const newCount = loaded.filter(isNew).length;
  return (
    <>
      <PageHeader
        title="Batches"
        meta={
          newCount > 0 && (
            <Button size="sm" variant="primary" onClick={() => setShown(null)}>
              Show {newCount} new
            </Button>
          )
        }
      />
      <Tabs
        label="Which batches"
        value={view}
        onChange={(name) => void setView(name)}
        options={VIEW_NAMES.map((value) => ({ value, label: VIEWS[value].label }))}
        className="shrink-0 border-b px-2 md:px-3"
      />
      <div>
        <StaleNotice query={query} className="m-4" />
        <Loaded query={query} rows={8}>
          {(batches) =>
            batches.length > 0 ? (
              <BatchTable batches={batches.filter((batch) => !isNew(batch))} />
            ) : (
              <EmptyState
                icon={Layers}
                title={VIEWS[view].empty}
                action={<LinkButton href="/">Go to triage</LinkButton>}
              >
                Every replay, discard, restore and resolve is a batch. Start one from a group, or
                from a selection of dead letters.
              </EmptyState>
            )
          }
        </Loaded>
        <LoadMore query={query} />
      </div>
    </>
  );
}
