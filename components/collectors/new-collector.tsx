import type { ReactNode } from 'react';
import { PageBody, PageHeader } from '@/components/ui/page';
import { CollectorForm } from './collector-form';
import { COLLECTOR_CRUMBS } from './links';

export function NewCollector(): ReactNode {
  return (
    <>
      <PageHeader title="New collector" crumbs={COLLECTOR_CRUMBS} />
      <PageBody>
        <CollectorForm stored={null} />
      </PageBody>
    </>
  );
}
