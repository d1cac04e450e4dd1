'use client';

import { parseAsArrayOf, parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { batchHref } from '@/components/links/batches';
import { useBatch } from '@/components/queries/batches';
import { LinkTabs } from '@/components/ui/tabs';
import { BatchStatusBadge } from './status-badge';

function PartLabel({ id }: { id: string }): ReactNode {
  const { data } = useBatch(id);
  if (!data) return `Batch ${id}`;
  return (
    <>
      {data.destination} <BatchStatusBadge {...data} />
    </>
  );
}

/** Leads to the other drafts that the same selection was split into. */
export function Parts({ currentId }: { currentId: string }): ReactNode {
  const [named] = useQueryState('parts', parseAsArrayOf(parseAsString).withDefault([]));
  const ids = [...new Set(named)].filter((id) => /^[1-9]\d{0,14}$/.test(id));
  if (ids.length < 2) return null;
  const tabs = ids.map((id) => ({
    href: batchHref(id, ids),
    label: <PartLabel id={id} />,
    current: id === currentId,
  }));
  return (
    <LinkTabs label="Parts of this selection" tabs={tabs} className="shrink-0 border-b px-3" />
  );
}
