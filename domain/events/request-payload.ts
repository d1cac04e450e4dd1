import { decodeBase64 } from '../common/base64';
import { MAX_BODY_BYTES, MAX_HEADERS } from '../common/limits';
import { cleanErrorHeaders } from '../masking/error-headers';
import { encodeText } from '../payloads/body';
import type { Header } from '../payloads/header';
import type { HeaderValue } from '../payloads/header-value';
import { headerValueSchema } from '../payloads/header-value';
import { given, tooLarge, type RequestValue } from '../payloads/request-json';
import { isCredentialHeader } from '../payloads/wire-headers';

const MAX_REPEATED_NAME_LENGTH = 100;

function checkSize(bytes: Uint8Array, { field }: RequestValue): Uint8Array {
  if (bytes.length > MAX_BODY_BYTES) throw tooLarge(field, 'Over the limit of 25 MiB for a body');
  return bytes;
}

/** A string is the body's text. Any other JSON value, null included, is kept as it was written. */
export function readBody(fields: {
  body?: RequestValue;
  bodyBase64?: RequestValue;
}): Uint8Array | null {
  const { body } = fields;
  const base64 = given(fields.bodyBase64);
  if (!base64) return body ? checkSize(encodeText(body.text), body) : null;
  if (given(body)) throw base64.invalid('Give body or bodyBase64, not both');
  const bytes = base64.kind === 'string' ? decodeBase64(base64.text) : null;
  if (!bytes) throw base64.invalid('Must be base64, padded and without spaces or line breaks');
  return checkSize(bytes, base64);
}

/** The `{type, value}` form in which headers are returned, so that they can be sent back. */
function readTypedValue(value: RequestValue): HeaderValue | undefined {
  const members: [string, unknown][] = [];
  for (const [key, member] of value.entries()) {
    if (members.push([key, member.scalar]) > 3) return undefined;
  }
  return headerValueSchema.safeParse(Object.fromEntries(members)).data;
}

function readHeaderValue(name: string, value: RequestValue): HeaderValue {
  const { kind } = value;
  const typed = kind === 'object' ? readTypedValue(value) : undefined;
  if (isCredentialHeader(name) || (typeof typed === 'object' && typed?.type === 'redacted')) {
    return { type: 'redacted', value: '' };
  }
  if (kind === 'null') return null;
  if (kind === 'string') return value.text;
  if (kind === 'number' || kind === 'boolean') return { type: kind, value: value.written };
  return typed ?? { type: 'json', value: value.written };
}

function readPair(pair: RequestValue): [string, RequestValue] {
  const [name, value, extra] = pair.kind === 'array' ? pair.items(2) : [];
  if (name?.kind !== 'string' || !value || extra) throw pair.invalid('Must be [name, value]');
  return [name.text, value];
}

/**
 * From a list of pairs or an object. An array of values repeats the header. `credentials` gains the
 * values that are not kept, and `credentialNames` their names.
 */
export function readHeaders(
  headers: RequestValue,
  credentials: string[] = [],
  credentialNames: string[] = [],
): Header[] {
  if (headers.kind !== 'array' && headers.kind !== 'object') {
    throw headers.invalid('Must be a list of [name, value] pairs, or an object');
  }
  const list: Header[] = [];
  for (const entry of headers.entries()) {
    const [name, value] = headers.kind === 'array' ? readPair(entry[1]) : entry;
    // Repeating a name copies it, so a very long one keeps its array as a single value.
    const repeatable = value.kind === 'array' && name.length <= MAX_REPEATED_NAME_LENGTH;
    const repeats = repeatable ? value.items(MAX_HEADERS) : [];
    for (const each of repeats.length > 0 ? repeats : [value]) {
      list.push([name, readHeaderValue(name, each)]);
      if (each.kind !== 'string' || !isCredentialHeader(name)) continue;
      credentials.push(each.text);
      credentialNames.push(name);
    }
    if (list.length > MAX_HEADERS)
      throw tooLarge(headers.field, 'Over the limit of 10,000 headers');
  }
  return cleanErrorHeaders(list);
}
