import { z } from 'zod';
import type { Grant, Person, WaysIn } from './replies';
import type { Claims, SsoEndpoints, SsoRefusal, SsoSettings } from './sso';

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

/** The server writes this on every request that it hands to Next.js, over any that was sent. */
export const CLIENT_ADDRESS_HEADER = 'x-nixie-client-address';

/** What the running server lends to Next.js, whose bundle must not open a database of its own. */
export interface ConsoleBridge {
  url: string;
  demo: boolean;
  sessionSecret: string;
  waysIn: WaysIn;
  sso: {
    settings: SsoSettings;
    httpOptions(endpoints: SsoEndpoints): { timeout: number };
    discover(): Promise<SsoEndpoints | null>;
    signIn(claims: Claims, address: string): Promise<SsoResult>;
  } | null;
  logFault(code: string, cause: string): void;
  needsSetup(): Promise<boolean>;
  signInWithPassword(credentials: unknown, address: string): Promise<SignInResult>;
  isSignedIn(session: Session): Promise<boolean>;
  /** False when the session could not be ended. */
  signOut(session: Session, address: string): Promise<boolean>;
  /** Empty but in the demo, asked from this computer. */
  listSamplePeople(address: string): Promise<SamplePerson[]>;
  signInAsSample(email: string, address: string): Promise<SignInResult>;
}

export const CONSOLE_BRIDGE = Symbol.for('nixie.console-bridge');
export interface BridgeHolder {
  [CONSOLE_BRIDGE]?: ConsoleBridge;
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
