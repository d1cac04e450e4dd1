import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewDestination } from '@/components/destinations/new-destination';

export const metadata: Metadata = { title: 'New destination' };

export default function NewDestinationPage(): ReactNode {
  return <NewDestination />;
}
