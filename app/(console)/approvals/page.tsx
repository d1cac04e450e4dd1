import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ApprovalsPage } from '@/components/approvals/approvals-page';

export const metadata: Metadata = { title: 'Approvals' };

export default function Page(): ReactNode {
  return <ApprovalsPage />;
}
