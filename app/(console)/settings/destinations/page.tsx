import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DestinationList } from '@/components/destinations/destination-list';

export const metadata: Metadata = { title: 'Destinations' };

export default function DestinationsPage(): ReactNode {
  return <DestinationList />;
}
