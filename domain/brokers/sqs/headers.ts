import { decodeBase64 } from '../../common/base64';
import { readHeaderName, type DropReason, type Header } from '../../payloads/header';
import type { HeaderValue } from '../../payloads/header-value';
import { sortBrokerHeaders } from '../headers';
import type { SortedHeaders } from '../kind';

export const MAX_ATTRIBUTES = 10;

/** What a replay carries beside the attributes, and what SQS takes for each. */
const PROPERTIES = new Map([
  ['groupId', /^[!-~]{1,128}$/],
  ['traceHeader', /^[ -~]+$/],
]);
const NAME = /^(?!aws\.|amazon\.)[\w-]+(\.[\w-]+)*$/i;
const MAX_NAME_LENGTH = 256;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const FORBIDDEN_CHARACTER = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

/** SQS takes no empty text, and only the characters that XML allows. */
export function isSqsText(text: string): boolean {
  return text !== '' && !FORBIDDEN_CHARACTER.test(text);
}

function countAttributes(headers: readonly Header[]): number {
  return headers.filter(([name]) => !readHeaderName(name).isProperty).length;
}

function fitsAttribute(value: HeaderValue): boolean {
  if (value === null) return false;
  if (typeof value === 'string') return isSqsText(value);
  if (value.type === 'number') return NUMBER.test(value.value);
  if (value.type === 'bytes') return Boolean(decodeBase64(value.value)?.length);
  return isSqsText(value.value);
}

function findReason([stored, value]: Header, kept: readonly Header[]): DropReason | null {
  const { name, isProperty } = readHeaderName(stored);
  if (kept.some(([other]) => other === stored)) return 'repeated';
  if (isProperty && name === 'deduplicationId') return 'death';
  const fits = isProperty
    ? typeof value === 'string' && PROPERTIES.get(name)?.test(value)
    : name.length <= MAX_NAME_LENGTH &&
      NAME.test(name) &&
      fitsAttribute(value) &&
      countAttributes(kept) < MAX_ATTRIBUTES;
  return fits ? null : 'unsupported';
}

function findAlteration([, value]: Header): string | null {
  const type = typeof value === 'object' ? value?.type : undefined;
  return type === 'boolean' || type === 'json' ? 'SQS has no such type, so it goes as text' : null;
}

export function sortReturnedSqsHeaders(headers: readonly Header[]): SortedHeaders {
  return sortBrokerHeaders(headers, findReason, findAlteration, { keepsFailure: true });
}

export function sortSqsHeaders(headers: readonly Header[]): SortedHeaders {
  return sortBrokerHeaders(headers, findReason, findAlteration);
}
