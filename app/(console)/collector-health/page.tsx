import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CollectorHealthPage } from '@/components/collectors/health-page';

export const metadata: Metadata = { title: 'Collector health' };

export default function Page(): ReactNode {
  return <CollectorHealthPage />;
}
