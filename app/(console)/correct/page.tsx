import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CorrectManyPage } from '@/components/correct-many/correct-many-page';

export const metadata: Metadata = { title: 'Correct many' };

export default function Page(): ReactNode {
  return <CorrectManyPage />;
}
