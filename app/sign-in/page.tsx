import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { reachServer } from '@/app/bridge';
import { SetupLinkNeeded } from '@/components/sign-in/setup-screen';
import { SignInScreen } from '@/components/sign-in/sign-in-screen';

export const metadata: Metadata = { title: 'Sign in' };

export default async function SignInPage(): Promise<ReactNode> {
  const { server, address } = await reachServer();
  if (await server.needsSetup()) return <SetupLinkNeeded />;
  return <SignInScreen waysIn={server.waysIn} samples={await server.listSamplePeople(address)} />;
}
