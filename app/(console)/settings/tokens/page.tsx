import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TokensScreen } from '@/components/tokens/tokens-screen';

export const metadata: Metadata = { title: 'Tokens' };

export default function TokensPage(): ReactNode {
  return <TokensScreen />;
}
