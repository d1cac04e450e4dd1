import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SetupScreen } from '@/components/sign-in/setup-screen';

export const metadata: Metadata = { title: 'Set up' };

export default function SetupPage(): ReactNode {
  return <SetupScreen />;
}
