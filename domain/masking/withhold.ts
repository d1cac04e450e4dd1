import { MIN_SECRET_PART_LENGTH } from '../payloads/credentials';
import { FAILURE_HEADER } from '../payloads/failure-headers';
import { isRedacted, readHeaderName, STAMP_HEADER, type Header } from '../payloads/header';
import type { HeaderValue } from '../payloads/header-value';
import { isCredentialHeader } from '../payloads/wire-headers';
import { cleanErrorHeaders } from './error-headers';
import { removeCredentials } from './text';

/** Bounds the search for quotes, whatever a publisher sends. */
const MAX_SOUGHT = 20;

function textOf(value: HeaderValue): string {
  return typeof value === 'string' ? value : (value?.value ?? '');
}

function hasCredential(text: string): boolean {
  return removeCredentials(text) !== text;
}

function nestsCredential([name, value]: Header): boolean {
  return (
    name !== 'x-death' &&
    typeof value === 'object' &&
    value?.type === 'json' &&
    hasCredential(value.value)
  );
}

/** Whether a stored header has a credential that was not known for one when it was stored. */
export function isExposed(header: Header): boolean {
  return !isRedacted(header) && (isCredentialHeader(header[0]) || nestsCredential(header));
}

export function listCredentials(headers: readonly Header[]): string[] {
  return headers.filter(([name]) => isCredentialHeader(name)).map(([, value]) => textOf(value));
}

/** Takes the values out of credential headers, and of those that quote one or hold the shape of one. */
export function withhold(given: readonly Header[]): { shown: Header[]; withheld: Header[] } {
  // These are never sent again, so they can lose a credential and stay readable.
  const headers = cleanErrorHeaders(given, FAILURE_HEADER);
  const sought = listCredentials(headers)
    .filter((text) => text.length >= MIN_SECRET_PART_LENGTH)
    .slice(0, MAX_SOUGHT);
  const isSecret = ([name, value]: Header): boolean =>
    isCredentialHeader(name) ||
    (name !== STAMP_HEADER &&
      !readHeaderName(name).isProperty &&
      (sought.some((text) => textOf(value).includes(text)) ||
        (typeof value === 'string' ? hasCredential(value) : nestsCredential([name, value]))));
  const secrets = headers.map(isSecret);
  return {
    shown: headers.map((one, at) =>
      secrets[at] ? [one[0], { type: 'redacted', value: '' }] : one,
    ),
    withheld: headers.filter((_, at) => secrets[at]),
  };
}

/** Puts each value back where a revision still has its header. */
export function restoreWithheld(headers: readonly Header[], withheld: readonly Header[]): Header[] {
  const left = [...withheld];
  return headers.map((header) => {
    const index = isRedacted(header) ? left.findIndex(([name]) => name === header[0]) : -1;
    return (index === -1 ? undefined : left.splice(index, 1)[0]) ?? header;
  });
}
