import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EndpointList } from '@/components/endpoints/endpoint-list';

export const metadata: Metadata = { title: 'Endpoints' };

export default function EndpointsPage(): ReactNode {
  return <EndpointList />;
}
