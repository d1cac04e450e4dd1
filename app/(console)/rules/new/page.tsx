import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewRulePage } from '@/components/rules/form-pages';

export const metadata: Metadata = { title: 'New rule' };

export default function Page(): ReactNode {
  return <NewRulePage />;
}
