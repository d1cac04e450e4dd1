import { MAX_BODY_BYTES } from '../common/limits';
import { forEachToken, isOpening, JsonSyntaxError, scanJson } from '../json/scan';
import { TextBuilder } from '../json/text-builder';

export type BodyKind = 'empty' | 'json' | 'text' | 'binary';

const strictDecoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
/** Tab, line breaks, form feed and escape occur in text; the other control characters do not. */
// eslint-disable-next-line no-control-regex
const BINARY_CHARACTER = /[^\t\n\f\r\u{1b}\x20-\u{10ffff}]/u;
/** Indentation can multiply a deep body's size by hundreds. */
const MAX_PRETTY_LENGTH = 4 * MAX_BODY_BYTES;

/** Null when the bytes are not UTF-8. A byte order mark is kept, so encoding gives the same bytes. */
export function decodeText(bytes: Uint8Array): string | null {
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return null;
  }
}

export function encodeText(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

export interface Inspected {
  kind: BodyKind;
  /** Null for a binary body only. */
  text: string | null;
}

export function inspectBody(bytes: Uint8Array): Inspected {
  if (bytes.length === 0) return { kind: 'empty', text: '' };
  const text = decodeText(bytes);
  if (text !== null && scanJson(text)) return { kind: 'json', text };
  if (text === null || BINARY_CHARACTER.test(text)) return { kind: 'binary', text: null };
  return { kind: 'text', text };
}

/** Changes only the space between tokens. What cannot be laid out comes back as it is. */
export function prettyJson(text: string): string {
  return scanJson(text) ? layOutTokens(text) : text;
}

/** The same for the start of a JSON text: its whole tokens laid out, and what is left of the last. */
export function prettyJsonStart(start: string): { pretty: string; rest: string } {
  let end = 0;
  try {
    forEachToken(start, (token, at) => void (end = at + token.length));
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
  }
  return { pretty: layOutTokens(start.slice(0, end)), rest: start.slice(end).trimStart() };
}

function layOutTokens(text: string): string {
  const pretty = new TextBuilder();
  let depth = 0;
  let previous = '';
  forEachToken(text, (token) => {
    if (pretty.length > MAX_PRETTY_LENGTH) return;
    const closes = token === '}' || token === ']';
    if (closes) depth -= 1;
    if (previous === ',' || closes !== isOpening(previous)) pretty.add(`\n${'  '.repeat(depth)}`);
    pretty.add(token === ':' ? ': ' : token);
    if (isOpening(token)) depth += 1;
    previous = token;
  });
  return pretty.length > MAX_PRETTY_LENGTH ? text : pretty.toString();
}
