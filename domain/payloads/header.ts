import type { HeaderValue } from './header-value';

export function isRedacted([, value]: Header): boolean {
  return typeof value === 'object' && value?.type === 'redacted';
}

/** Headers are an ordered list, in which names may repeat. */
export type Header = [string, HeaderValue];

export const DROP_REASON_TEXT = {
  hop_by_hop: 'Belongs to the old connection',
  credential: 'The destination’s current credentials are used',
  signature: 'An old signature',
  death: 'Describes the earlier failure',
  expiry: 'Its worker would discard the task after that time',
  unsendable: 'HTTP cannot carry it',
  withheld: 'A credential, whose value is not kept for this broker',
  routing: 'It would route the message again',
  repeated: 'The broker carries one value for each name',
  unsupported: 'The broker cannot carry it',
  record: 'Only the payload at this place in the failure’s record is sent',
};
export type DropReason = keyof typeof DROP_REASON_TEXT;

/** Reads a stored name back into the broker's own. */
export function readHeaderName(stored: string): { name: string; isProperty: boolean } {
  if (!stored.startsWith(':')) return { name: stored, isProperty: false };
  return { name: stored.slice(1), isProperty: !stored.startsWith('::') };
}

/** The one header that a replay gains. A message that dies again is known by it. */
export const STAMP_HEADER = 'nixie-replay';

/** Nixie's note that a body is a record of the failure, with the place of the payload in it. */
export const PAYLOAD_HEADER = ':payload';
