import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ListPage } from '@/components/list/list-page';

export const metadata: Metadata = { title: 'Dead letters' };

export default function Page(): ReactNode {
  return <ListPage />;
}
