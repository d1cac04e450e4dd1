'use client';

import type { ReactNode } from 'react';
import { useCollectorStatuses } from '@/components/queries/collectors';
import { Callout } from '@/components/ui/callout';
import { onDemand } from '@/components/ui/on-demand';

/** It needs every broker's descriptor. */
const TroubleNotice = onDemand(async () => (await import('./trouble-notice')).TroubleNotice);

/** A quiet chart means nothing while a collector is out of contact or incomplete, so this stands above them. */
export function SilentCollectors(): ReactNode {
  const { data = [], error } = useCollectorStatuses();
  if (error) return <Callout tone="warning">The health of collectors could not be loaded.</Callout>;
  const silent = data.filter(({ health }) => ['silent', 'failing', 'incomplete'].includes(health));
  if (silent.length === 0) return null;
  return (
    <section aria-label="Collectors that need attention" className="flex flex-col gap-2">
      {silent.map((collector) => (
        <TroubleNotice key={collector.slug} collector={collector} />
      ))}
    </section>
  );
}
