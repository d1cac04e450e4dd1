import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';
import { Time } from '@/components/ui/time';

interface Polled {
  isRefetchError: boolean;
  dataUpdatedAt: number;
}

/** Figures that have stopped updating must not pass for a batch that has stopped moving. */
export function StaleNotice({
  query,
  className,
}: {
  query: Polled;
  className?: string;
}): ReactNode {
  if (!query.isRefetchError) return null;
  return (
    <Callout tone="danger" title="This is no longer updating" className={className}>
      It was last read at <Time at={new Date(query.dataUpdatedAt).toISOString()} exact />.
    </Callout>
  );
}
