import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewEndpoint } from '@/components/endpoints/new-endpoint';

export const metadata: Metadata = { title: 'New endpoint' };

export default function NewEndpointPage(): ReactNode {
  return <NewEndpoint />;
}
