import { z } from 'zod';
import type { Grant, Person } from './replies';
import type { SsoRefusal } from './sso';

export const SESSION_SECONDS = 7 * 24 * 60 * 60;

/** What a sign-in cookie holds. The session and its roles are read from the database on each request. */
export const sessionSchema = z.object({
  sessionId: z.guid(),
  userId: z.guid(),
  email: z.string(),
});
export type Session = z.output<typeof sessionSchema>;

export type SignInResult = { session: Session } | { refusal: string };

export type SsoResult = { session: Session } | { refusal: SsoRefusal };

export interface SamplePerson extends Person {
  roles: Grant[];
}

type CookiePurpose = 'session-token' | 'csrf-token' | 'callback-url';

/**
 * next-auth's own names for a real server. Browsers share cookies between the ports of a host, so
 * the demo has others, or signing in to it would end a real session.
 */
export function cookieName(server: { url: string; demo: boolean }, purpose: CookiePurpose): string {
  const name = `${server.demo ? 'nixie-demo' : 'next-auth'}.${purpose}`;
  if (!server.url.startsWith('https:')) return name;
  return `${purpose === 'csrf-token' ? '__Host-' : '__Secure-'}${name}`;
}

export function cookieOptions(url: string): {
  httpOnly: true;
  sameSite: 'lax';
  path: string;
  secure: boolean;
} {
  return { httpOnly: true, sameSite: 'lax', path: '/', secure: url.startsWith('https:') };
}

/** Where to go after signing in: the page that was asked for, if it is one of ours. */
export function returnUrl(callbackUrl: string | undefined, publicUrl: string): string {
  const home = `${publicUrl}/`;
  if (!callbackUrl || !URL.canParse(callbackUrl, home)) return home;
  const { href } = new URL(callbackUrl, home);
  return href.startsWith(`${new URL(home).origin}/`) ? href : home;
}
