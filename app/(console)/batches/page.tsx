import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { BatchesPage } from '@/components/batches/batches-page';

export const metadata: Metadata = { title: 'Batches' };

export default function Page(): ReactNode {
  return <BatchesPage />;
}
