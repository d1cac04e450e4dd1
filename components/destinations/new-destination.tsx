'use client';

import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { PageBody, PageHeader } from '@/components/ui/page';
import { permitAdding } from '@/domain/destination';
import { DestinationForm } from './destination-form';
import { DESTINATIONS_HREF } from './links';

export function NewDestination(): ReactNode {
  const permission = permitAdding(useMe());
  return (
    <>
      <PageHeader
        title="New destination"
        crumbs={[{ href: DESTINATIONS_HREF, label: 'Destinations' }]}
      />
      <PageBody>
        <DestinationForm stored={null} permission={permission} />
      </PageBody>
    </>
  );
}
