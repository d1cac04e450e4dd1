import { decodeBase64 } from './base64';
import { MASK } from './mask-policy';
import { TEXT_GONE } from './retention';

/** Values shorter than this match only as whole words. */
const SHORT_LENGTH = 6;
/**
 * Longer values are looked for in pieces of this length. That finds one that was quoted only in part,
 * and keeps the work for each character of the text constant, however many values there are.
 */
const PIECE_LENGTH = 16;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const KEYWORDS = new Set(['true', 'false', 'null']);

const JSON_ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g;
const URL_ESCAPE = /%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3}/gi;
const HTML_ESCAPE = /&(?:amp|lt|gt|quot|apos|#\d{1,6}|#x[0-9a-f]{1,5});/gi;
const BASE64_RUN = /[A-Za-z0-9+/_-]{8,}={0,2}/g;
const HEX_RUN = /(?:[0-9a-f]{2}){6,}/gi;
const HTML_NAMES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/**
 * Stands among the hidden values for those of a body that is gone. Any part of a text could repeat
 * one of them, so all of it is hidden. A body that holds this very value only hides more.
 */
export const UNKNOWN_VALUES = '\0unknown values';

/** The text with one kind of escape undone, and where in the original each character began. */
interface Reading {
  text: string;
  origin(index: number): number;
}

/** Drops case, and reads `+` as a form's space. It never changes the length. */
function fold(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ').replaceAll('+', ' ');
}

function decodeJson(escape: string): string {
  return JSON.parse(`"${escape}"`) as string;
}

function decodeUrl(escape: string): string {
  return new URLSearchParams(`v=${escape}`).get('v') ?? escape;
}

function decodeHtml(escape: string): string {
  const name = escape.slice(1, -1).toLowerCase();
  return HTML_NAMES[name] ?? String.fromCodePoint(Number(`0${name.slice(1)}`));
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

function listReadings(text: string): Set<Reading> {
  const plain: Reading = { text, origin: (index) => index };
  const json = unescape(plain, JSON_ESCAPE, decodeJson);
  return new Set([
    plain,
    json,
    // An error that quotes a JSON body inside its own JSON escapes it twice.
    unescape(json, JSON_ESCAPE, decodeJson),
    unescape(json, URL_ESCAPE, decodeUrl),
    unescape(json, HTML_ESCAPE, decodeHtml),
  ]);
}

function collectPieces(values: readonly string[]): Map<number, Set<string>> {
  const byLength = new Map<number, Set<string>>();
  for (const value of values) {
    const folded = fold(value).trim();
    if (folded.length < SHORT_LENGTH && (KEYWORDS.has(folded) || !WORD_CHARACTER.test(folded))) {
      continue;
    }
    const length = Math.min(folded.length, PIECE_LENGTH);
    const pieces = byLength.get(length) ?? new Set();
    byLength.set(length, pieces);
    for (let at = 0; at < folded.length; at += length) {
      const start = Math.min(at, folded.length - length);
      pieces.add(folded.slice(start, start + length));
    }
  }
  return byLength;
}

function splitsWord(text: string, at: number): boolean {
  return WORD_CHARACTER.test(text.charAt(at - 1)) && WORD_CHARACTER.test(text.charAt(at));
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

function readBase64(run: string): Uint8Array | null {
  const digits = run.replaceAll('-', '+').replaceAll('_', '/').replaceAll('=', '');
  // An excerpt may be cut anywhere, and one digit alone is no byte.
  const whole = digits.length % 4 === 1 ? digits.slice(0, -1) : digits;
  return decodeBase64(whole.padEnd(Math.ceil(whole.length / 4) * 4, '='));
}

function readHex(run: string): Uint8Array {
  return Uint8Array.from(run.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

const ENCODINGS = [
  { pattern: BASE64_RUN, read: readBase64 },
  { pattern: HEX_RUN, read: readHex },
];
const decoder = new TextDecoder();

type Pieces = Map<number, Set<string>>;

function findPieces(
  text: string,
  byLength: Pieces,
  onFound: (start: number, end: number) => void,
): void {
  const folded = fold(text);
  for (const [length, pieces] of byLength) {
    for (let start = 0, end = length; end <= folded.length; start += 1, end += 1) {
      if (!pieces.has(folded.slice(start, end))) continue;
      if (length < SHORT_LENGTH && (splitsWord(folded, start) || splitsWord(folded, end))) continue;
      onFound(start, end);
    }
  }
}

/** Any long word reads as base64 of something, so a short value in that is taken for chance. */
function holdsLongPiece(bytes: Uint8Array | null, byLength: Pieces): boolean {
  let found = false;
  if (bytes === null) return found;
  findPieces(decoder.decode(bytes), byLength, (start, end) => {
    found ||= end - start >= SHORT_LENGTH;
  });
  return found;
}

/** For masking many texts against the same values, which are then read only once. */
export function createTextMasker(hiddenValues: readonly string[]): (text: string) => string {
  if (hiddenValues.includes(UNKNOWN_VALUES)) return (text) => (text === TEXT_GONE ? text : MASK);
  const byLength = collectPieces(hiddenValues);
  return (text) => {
    if (byLength.size === 0) return text;
    const marks = new Uint8Array(text.length + 1);
    for (const reading of listReadings(text)) {
      const mark = (start: number, end: number): void =>
        void marks.fill(1, reading.origin(start), reading.origin(end));
      findPieces(reading.text, byLength, mark);
      for (const { pattern, read } of ENCODINGS) {
        for (const { 0: run, index } of reading.text.matchAll(pattern)) {
          if (holdsLongPiece(read(run), byLength)) mark(index, index + run.length);
        }
      }
    }
    return replaceMarked(text, marks);
  };
}

/** Hides the values wherever a text repeats them: in any case, escaped for JSON, a URL or HTML, or in base64 or hex. */
export function maskText(text: string, hiddenValues: readonly string[]): string {
  return createTextMasker(hiddenValues)(text);
}
