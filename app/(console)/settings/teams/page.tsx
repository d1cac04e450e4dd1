import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TeamsScreen } from '@/components/teams/teams-screen';

export const metadata: Metadata = { title: 'Teams' };

export default function TeamsPage(): ReactNode {
  return <TeamsScreen />;
}
