import { signIn } from 'next-auth/react';
import { returnUrl } from '@/domain/access/session';
import { SSO_PROVIDER_ID } from '@/domain/access/sso';

export type Proof = { email: string; password: string } | { sample: string };

/** Sets the sign-in cookie, or throws an error that can be shown. */
export async function startSession(proof: Proof): Promise<void> {
  // next-auth looks for an `error` in the address it would go to, so that must not be a deep link.
  const options = { redirect: false, callbackUrl: '/' };
  const result = await (
    'sample' in proof
      ? signIn('demo', { ...options, email: proof.sample })
      : signIn('credentials', { ...options, ...proof })
  ).catch(() => undefined);
  if (!result) throw new Error('Nixie could not be reached.');
  if (result.error) throw new Error(result.error);
  const reply = new URL(result.url ?? '/', window.location.origin);
  if (reply.searchParams.has('csrf')) {
    throw new Error(`Signing in needs cookies. Allow them, and open Nixie at ${reply.origin}.`);
  }
}

function wantedPage(): string {
  const { search, hash, origin } = window.location;
  const wanted = new URLSearchParams(search).get('callbackUrl');
  // The server never saw a link's fragment, but the browser carried it through the redirect.
  return returnUrl(wanted ? wanted + hash : undefined, origin);
}

/** A whole page load, so that nothing fetched for the previous person stays in memory. */
export function enterConsole(): void {
  window.location.replace(wantedPage());
}

export async function leaveForProvider(): Promise<void> {
  await signIn(SSO_PROVIDER_ID, { callbackUrl: wantedPage() }).catch(() => {
    throw new Error('Nixie could not be reached.');
  });
}
