import { encodeText } from '../../payloads/body';
import { isRedacted, readHeaderName, type DropReason, type Header } from '../../payloads/header';
import type { HeaderValue } from '../../payloads/header-value';
import { ORDERING_KEY_HEADER } from '../../payloads/record-key';
import { sortBrokerHeaders } from '../headers';
import type { SortedHeaders } from '../kind';

export const MAX_ATTRIBUTES = 100;
const MAX_NAME_BYTES = 256;
const MAX_VALUE_BYTES = 1024;

/** What the attributes that Pub/Sub adds to a dead letter begin with. */
export const DEATH_PREFIX = 'CloudPubSubDeadLetterSource';
/** Google keeps these names, but for those under which its own clients publish, such as a trace's. */
const RESERVED = /^goog(?!client_)|^googclient_(schema|deliveryattempt)/i;

/** The text of an attribute, or null for a value that cannot be one. */
export function toAttribute(value: HeaderValue): string | null {
  if (value === null || (typeof value === 'object' && value.type === 'bytes')) return null;
  const text = typeof value === 'string' ? value : value.value;
  return text.isWellFormed() && encodeText(text).length <= MAX_VALUE_BYTES ? text : null;
}

function findUnfit([stored, value]: Header, kept: readonly Header[]): DropReason | null {
  if (kept.some(([other]) => other === stored)) return 'repeated';
  if (toAttribute(value) === null) return 'unsupported';
  if (stored === ORDERING_KEY_HEADER) return null;
  const { name, isProperty } = readHeaderName(stored);
  const isNamed = name !== '' && encodeText(name).length <= MAX_NAME_BYTES && !RESERVED.test(name);
  const count = kept.filter(([other]) => other !== ORDERING_KEY_HEADER).length;
  return isNamed && !isProperty && count < MAX_ATTRIBUTES ? null : 'unsupported';
}

function findAlteration([, value]: Header): string | null {
  const isText = typeof value === 'string' || value?.type === 'text';
  return isText ? null : 'An attribute has no type, so it goes as text';
}

export function sortPubsubHeaders(headers: readonly Header[]): SortedHeaders {
  return sortBrokerHeaders(
    headers,
    (header, kept) => (header[0].startsWith(DEATH_PREFIX) ? 'death' : findUnfit(header, kept)),
    findAlteration,
  );
}

/** A message that is given back keeps what tells of its failure. */
export function sortReturningHeaders(headers: readonly Header[]): SortedHeaders {
  const sorted: SortedHeaders = { kept: [], dropped: [], altered: [] };
  for (const header of headers) {
    const reason = isRedacted(header) ? 'withheld' : findUnfit(header, sorted.kept);
    if (reason) sorted.dropped.push({ name: header[0], reason });
    else sorted.kept.push(header);
  }
  return sorted;
}
