import { decodeHTMLStrict } from 'entities/decode';
import { toBinary } from '../common/base64';
import { decodeText } from '../payloads/body';
import { MASK } from './policy';

/** As JSON and programming languages write a character, or the bytes of one. */
const BACKSLASH_ESCAPE = new RegExp(
  [
    /\\[abefnrtv -/:-@[-`{-~]/,
    /\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\[ux]\{[\da-fA-F]{1,6}\}/,
    /\\x[c-fC-F][\da-fA-F](?:\\x[89abAB][\da-fA-F]){1,3}|\\x[\da-fA-F]{2}/,
    /\\3[0-7]{2}(?:\\2[0-7]{2}){1,3}|\\[0-3][0-7]{2}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const URL_ESCAPE = /%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|%[\da-f]{2}|%u[\da-f]{4}/gi;
const HTML_ESCAPE = /&(?:[a-z][a-z\d]{1,31}|#\d{1,7}|#x[\da-f]{1,6});/gi;
/** Each of those begins with one of these, and most texts have none. */
const ESCAPE_START = /[\\%&]/;
const CONTROLS: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const HEX_DIGITS = /[\da-f]+/gi;
const MAX_CODE_POINT = 0x10ffff;

/** The text with one kind of escape undone, and where in the original each character began. */
interface Reading {
  text: string;
  origin: (index: number) => number;
}

/** What is not UTF-8 is Latin-1, as Python writes the characters of a string. */
function decodeBytes(escape: string, radix: number): string {
  const bytes = Uint8Array.from(escape.match(HEX_DIGITS) ?? [], (byte) => parseInt(byte, radix));
  return decodeText(bytes) ?? toBinary(bytes);
}

function decodeCodePoint(escape: string): string {
  const code = parseInt(escape.slice(2).replace('{', ''), 16);
  return code <= MAX_CODE_POINT ? String.fromCodePoint(code) : escape;
}

function decodeBackslash(escape: string): string {
  const kind = escape.charAt(1);
  if (escape.length === 2) return CONTROLS[kind] ?? kind;
  if (kind === 'u' || kind === 'U' || escape.endsWith('}')) return decodeCodePoint(escape);
  return decodeBytes(escape, kind === 'x' ? 16 : 8);
}

function decodeUrl(escape: string): string {
  return /^%u/i.test(escape) ? decodeCodePoint(escape) : decodeBytes(escape, 16);
}

/** Names have a case, which a text that was put in capitals has lost. */
function decodeHtml(escape: string): string {
  const decoded = decodeHTMLStrict(escape);
  return decoded === escape ? decodeHTMLStrict(escape.toLowerCase()) : decoded;
}

export function decodeUrlEscapes(text: string): string {
  return new URLSearchParams(`v=${text.replaceAll('&', ' ')}`).get('v') ?? text;
}

function unescape(reading: Reading, pattern: RegExp, decode: (escape: string) => string): Reading {
  if (reading.text.search(pattern) === -1) return reading;
  const origins = new Int32Array(reading.text.length + 1);
  let read = 0;
  let written = 0;
  const copyTo = (end: number): void => {
    while (read < end) origins[written++] = reading.origin(read++);
  };
  const text = reading.text.replace(pattern, (escape: string, at: number) => {
    copyTo(at);
    const decoded = decode(escape);
    origins.fill(reading.origin(at), written, written + decoded.length);
    written += decoded.length;
    read += escape.length;
    return decoded;
  });
  copyTo(reading.text.length + 1);
  return { text, origin: (index) => origins[index] ?? 0 };
}

/** An error that quotes escaped text, such as a JSON body inside its own JSON, escapes it again. */
function unescapeTwice(...[reading, ...how]: Parameters<typeof unescape>): [Reading, Reading] {
  const once = unescape(reading, ...how);
  return [once, once === reading ? once : unescape(once, ...how)];
}

function listReadings(text: string): Iterable<Reading> {
  const plain: Reading = { text, origin: (index) => index };
  if (!ESCAPE_START.test(text)) return [plain];
  const [once, twice] = unescapeTwice(plain, BACKSLASH_ESCAPE, decodeBackslash);
  return new Set([
    plain,
    once,
    twice,
    // A backslash in HTML or a URL may be no escape, as in CORP\adam.
    ...[...new Set([plain, once])].flatMap((reading) => [
      ...unescapeTwice(reading, URL_ESCAPE, decodeUrl),
      ...unescapeTwice(reading, HTML_ESCAPE, decodeHtml),
    ]),
  ]);
}

function replaceMarked(text: string, marks: Uint8Array): string {
  let masked = '';
  let at = 0;
  for (let start = marks.indexOf(1); start !== -1; start = marks.indexOf(1, at)) {
    masked += text.slice(at, start) + MASK;
    at = marks.indexOf(0, start);
  }
  return masked + text.slice(at);
}

export type Mark = (start: number, end: number) => void;

/** Masks whatever `find` marks in the text, as it stands or with its escapes undone. */
export function maskFound(text: string, find: (reading: string, mark: Mark) => void): string {
  let marks: Uint8Array | undefined;
  for (const { text: reading, origin } of listReadings(text)) {
    find(reading, (start, end) => {
      marks ??= new Uint8Array(text.length + 1);
      marks.fill(1, origin(start), origin(end));
    });
  }
  return marks ? replaceMarked(text, marks) : text;
}
