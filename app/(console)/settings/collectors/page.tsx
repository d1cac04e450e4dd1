import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CollectorList } from '@/components/collectors/collector-list';

export const metadata: Metadata = { title: 'Collectors' };

export default function CollectorsPage(): ReactNode {
  return <CollectorList />;
}
