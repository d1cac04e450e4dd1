import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewCollector } from '@/components/collectors/new-collector';

export const metadata: Metadata = { title: 'New collector' };

export default function NewCollectorPage(): ReactNode {
  return <NewCollector />;
}
