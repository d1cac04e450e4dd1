import type { Header } from './header';
import { describeHeaderValue } from './header-text';

export type Compression = 'gzip' | 'deflate' | 'brotli';

/** Each layer that may lie between a stored body and its payload. */
export const PACKING_TEXT = {
  base64: 'base64',
  gzip: 'gzip',
  deflate: 'deflate',
  brotli: 'Brotli',
  protobuf: 'Protobuf',
  avro: 'Avro',
};
export type Packing = keyof typeof PACKING_TEXT;

export const UNDECODED_TEXT = {
  too_large: 'It unpacks to more than 25 MiB or 1,000,000 values.',
  corrupt: 'Its headers say that it is compressed, but it does not unpack.',
  no_schema: 'The destination has no schema for its event type or its schema id.',
  mismatch: 'It does not fit the destination’s schema.',
};
export type Undecoded = keyof typeof UNDECODED_TEXT;

/** What was taken off a body to show it, from the outside in, and why no more could be. */
export interface Unpacking {
  packing: Packing[];
  undecoded: Undecoded | null;
}

/** HTTP's header, AMQP's property, a framework's prefixed copy of either, and Celery's own. */
const NAMES_COMPRESSION = /(^|[-_.:])content[-_]?encoding$|^compression$/i;
const COMPRESSIONS = new Map<string, Compression>([
  ['gzip', 'gzip'],
  ['deflate', 'deflate'],
  ['zlib', 'deflate'],
  ['br', 'brotli'],
  ['brotli', 'brotli'],
]);
const MAX_HEADER_LENGTH = 100;
const MAX_COMPRESSIONS = 3;

/** In the order in which they were applied. Spring writes `gzip:UTF-8`, and Celery `application/x-gzip`. */
export function listCompressions(headers: readonly Header[]): Compression[] {
  for (const [name, value] of headers) {
    if (name.length > MAX_HEADER_LENGTH || !NAMES_COMPRESSION.test(name)) continue;
    const { text } = describeHeaderValue(value);
    const words = text.slice(0, MAX_HEADER_LENGTH).toLowerCase().split(/\W+/);
    const named = words.flatMap((word) => COMPRESSIONS.get(word) ?? []);
    if (named.length > 0) return named.slice(-MAX_COMPRESSIONS);
  }
  return [];
}

/** From the headers of a reply that holds a body. */
export function readUnpacking(headers: Headers): Unpacking {
  return {
    packing: (headers.get('nixie-packing')?.split(', ') ?? []) as Packing[],
    undecoded: headers.get('nixie-undecoded') as Undecoded | null,
  };
}

/** `Protobuf in gzip`. */
export function sayPacking(packing: readonly Packing[]): string {
  return packing
    .map((layer) => PACKING_TEXT[layer])
    .reverse()
    .join(' in ');
}
