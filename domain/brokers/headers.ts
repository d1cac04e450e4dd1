import { FAILURE_HEADER } from '../payloads/failure-headers';
import {
  isRedacted,
  PAYLOAD_HEADER,
  STAMP_HEADER,
  type DropReason,
  type Header,
} from '../payloads/header';
import type { SortedHeaders } from './kind';

/**
 * What a message has beside its headers, such as a priority or a job's name, is stored among them
 * after a colon. HTTP never sends such a name. A header that itself begins so gets a second colon.
 */
export function propertyHeader(property: string): string {
  return `:${property}`;
}

export function escapeHeaderName(name: string): string {
  return name.startsWith(':') ? `:${name}` : name;
}

/** A Celery worker would discard the task without a trace. */
function isTaskExpiry([name, value]: Header, all: readonly Header[]): boolean {
  return name === 'expires' && value !== null && all.some(([other]) => other === 'task');
}

function findCommonReason(
  header: Header,
  all: readonly Header[],
  keepsFailure: boolean,
): DropReason | null {
  if (isRedacted(header)) return 'withheld';
  const [name] = header;
  if (name === PAYLOAD_HEADER) return 'record';
  if (keepsFailure) return null;
  if (isTaskExpiry(header, all)) return 'expiry';
  return name === STAMP_HEADER || FAILURE_HEADER.test(name) ? 'death' : null;
}

/** Sorts by a broker's own rules, after those that hold for all. `kept` is what has passed so far. */
export function sortBrokerHeaders(
  headers: readonly Header[],
  findReason: (header: Header, kept: readonly Header[]) => DropReason | null,
  findAlteration: (header: Header) => string | null = () => null,
  { keepsFailure = false } = {},
): SortedHeaders {
  const sorted: SortedHeaders = { kept: [], dropped: [], altered: [] };
  for (const header of headers) {
    const [name] = header;
    const reason =
      findCommonReason(header, headers, keepsFailure) ?? findReason(header, sorted.kept);
    if (reason) {
      sorted.dropped.push({ name, reason });
      continue;
    }
    sorted.kept.push(header);
    const note = findAlteration(header);
    if (note) sorted.altered.push({ name, note });
  }
  return sorted;
}
