import type { ServerFolder } from '@/test/support/server-process';
import { reportFor } from '../support/events';
import type { Bench } from '../support/start';

/** What a bare consumer takes at once. */
export const PAGE_SIZE = 200;
export const ORIGIN = 'orders';

/** One place where dead messages wait. */
export interface DeadQueue {
  /** A collector's. */
  settings: object;
  /** Puts these events there, each as a message that has failed. */
  add(events: number[]): Promise<void>;
  /** Takes the next messages as a bare consumer would, and gives their number. */
  take(): Promise<number>;
  close?(): Promise<unknown>;
}

export interface Source {
  /** Where the test server is too slow for the usual number. */
  total?: number;
  /** Where the test server drops what is beyond this many unread messages. */
  holds?: number;
  provide?(): boolean;
  /** Starts the server, and gives the function that makes a fresh queue on it. */
  start(folder: ServerFolder, bench: Bench): Promise<(name: string) => Promise<DeadQueue>>;
}

export function messageFor(n: number) {
  const { event, failure } = reportFor(n);
  return { ...event, error: failure.message };
}
