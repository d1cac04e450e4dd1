import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TriagePage } from '@/components/triage/triage-page';

export const metadata: Metadata = { title: 'Triage' };

export default function Page(): ReactNode {
  return <TriagePage />;
}
