import { BODY_BYTES } from '../seed-reports';
import { startChild } from './child';

export interface Tally {
  lost: number;
  repeated: number;
  /** Of each receipt, by `nowMs`. */
  times: number[];
}

/** Answers 200 to any request with a `webhook-id` and a whole body, and keeps a ledger of them. */
export async function startReceiver() {
  const { pid, call } = startChild('support/receiver-process.js');
  return {
    pid,
    url: await call<string>('listen', BODY_BYTES),
    waitFor: (count: number) => call('waitFor', count),
    take: (expected: number) => call<Tally>('take', expected),
  };
}
