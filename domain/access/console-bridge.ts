import type { WaysIn } from './replies';
import type { SamplePerson, Session, SignInResult, SsoResult } from './session';
import type { Claims, SsoEndpoints, SsoSettings } from './sso';

/** The server writes this on every request that it hands to Next.js, over any that was sent. */
export const CLIENT_ADDRESS_HEADER = 'x-nixie-client-address';

/** A browser's request for a page, while that page is being drawn. */
export interface PageRequest {
  /** The path and query. */
  url: string;
  /** Asks the API, as whoever asked for the page. */
  read(url: string): Promise<Response>;
}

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
  currentPage(): PageRequest;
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
