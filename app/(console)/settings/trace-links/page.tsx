import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TraceLinksScreen } from '@/components/trace-links/trace-links-screen';

export const metadata: Metadata = { title: 'Trace links' };

export default function Page(): ReactNode {
  return <TraceLinksScreen />;
}
