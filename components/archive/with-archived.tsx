'use client';

import { Archive } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatNumber } from '@/domain/common/format';

interface Props<Row> {
  rows: Row[];
  /** Whether something has come for it lately, which keeps an archived row in view. */
  isStirring: (row: Row) => boolean;
  children: (shown: Row[]) => ReactNode;
}

/** A list that leaves out its archived rows until they are asked for. */
export function WithArchived<Row extends { archivedAt: string | null }>({
  rows,
  isStirring,
  children,
}: Props<Row>): ReactNode {
  const [showsAll, setShowsAll] = useQueryState('archived', parseAsBoolean.withDefault(false));
  const current = rows.filter((row) => row.archivedAt === null || isStirring(row));
  const hiddenCount = rows.length - current.length;
  if (hiddenCount === 0 || current.length === 0) return children(rows);
  return (
    <>
      {children(showsAll ? rows : current)}
      <div className="border-t px-2 py-1.5">
        <Button
          variant="ghost"
          size="sm"
          icon={Archive}
          onClick={() => void setShowsAll(!showsAll)}
        >
          {`${showsAll ? 'Hide' : 'Show'} ${formatNumber(hiddenCount)} archived`}
        </Button>
      </div>
    </>
  );
}
