import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { InviteScreen } from '@/components/sign-in/invite-screen';

export const metadata: Metadata = { title: 'Choose a password' };

export default function InvitePage(): ReactNode {
  return <InviteScreen />;
}
