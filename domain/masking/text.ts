import { decodeLooseBase64 } from '../common/base64';
import { MAX_MESSAGE_LENGTH } from '../common/limits';
import { findCredentials } from './find-credentials';
import { MASK } from './policy';
import { maskFound, type Mark } from './text-readings';

/** Values shorter than this match only as whole words. */
const SHORT_LENGTH = 6;
/**
 * Longer values are looked for in pieces of this length. That finds one that was quoted only in part,
 * and keeps the work for each character of the text constant, however many values there are.
 */
const PIECE_LENGTH = 16;
/** From here on it is quicker to look for each value in a short text than to index them all. */
const MANY_VALUES = 1000;
const MAX_NARROWING_LENGTH = 4096;
const MAX_DOUBLED_LENGTH = 4096;
const QUOTE = /['"]/;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** What people put between the groups of a card, account or phone number. */
const SEPARATOR = /[\s\p{Pd}\p{Cf}./()+]/gu;
/** Most values are, and a body may have a million. */
const PLAIN_WORD = /^\w*$/;
const KEYWORDS = new Set(['true', 'false', 'null']);

const BASE64_RUN = /[A-Za-z0-9+/_-]{8,}={0,2}/g;
const HEX_RUN = /(?:[0-9a-f]{2}){6,}/gi;

/**
 * Stands among the hidden values for those of a body that is gone or cannot be parsed. Any part of a text
 * could repeat one of them, so all of it is hidden. A body that holds this very value only hides more.
 */
export const UNKNOWN_VALUES = '\0unknown values';

/** Stands in for error text, which may repeat a body and cannot be masked without it. */
export const TEXT_GONE = 'Removed with the body';

/** Drops case, and reads `+` as a form's space. It never changes the length. */
function fold(text: string): string {
  if (PLAIN_WORD.test(text)) return text.toLowerCase();
  return text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ').replaceAll('+', ' ');
}

/** With each value as SQL and CSV quote it. A long one is found by its other pieces. */
function withDoubledQuotes(values: readonly string[]): readonly string[] {
  const quoting = values.filter((value) => value.length <= MAX_DOUBLED_LENGTH && QUOTE.test(value));
  if (quoting.length === 0) return values;
  return values.concat(
    quoting.flatMap((value) => [value.replaceAll("'", "''"), value.replaceAll('"', '""')]),
  );
}

/** With `within`, only the pieces that it contains. */
function collectPieces(values: readonly string[], within?: string): Map<number, Set<string>> {
  const byLength = new Map<number, Set<string>>();
  for (const value of values) {
    const folded = fold(value).trim();
    if (folded.length < SHORT_LENGTH && (KEYWORDS.has(folded) || !WORD_CHARACTER.test(folded))) {
      continue;
    }
    const length = Math.min(folded.length, PIECE_LENGTH);
    for (let at = 0; at < folded.length; at += length) {
      const start = Math.min(at, folded.length - length);
      const piece = folded.slice(start, start + length);
      if (within === undefined || within.includes(piece))
        byLength.set(length, (byLength.get(length) ?? new Set<string>()).add(piece));
    }
  }
  return byLength;
}

function splitsWord(text: string, at: number): boolean {
  return WORD_CHARACTER.test(text.charAt(at - 1)) && WORD_CHARACTER.test(text.charAt(at));
}

function readHex(run: string): Uint8Array {
  return Uint8Array.from(run.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

const ENCODINGS = [
  { pattern: BASE64_RUN, read: decodeLooseBase64 },
  { pattern: HEX_RUN, read: readHex },
];
const decoder = new TextDecoder();

type Pieces = Map<number, Set<string>>;

function findPieces(text: string, byLength: Pieces, onFound: Mark): void {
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
function containsLongPiece(bytes: Uint8Array | null, byLength: Pieces): boolean {
  let found = false;
  if (bytes === null) return found;
  findPieces(decoder.decode(bytes), byLength, (start, end) => {
    found ||= end - start >= SHORT_LENGTH;
  });
  return found;
}

/** Looks for pieces that have no separators in a text that may have them anywhere. */
function findRegrouped(text: string, byLength: Pieces, mark: Mark): void {
  if (byLength.size === 0) return;
  const places: number[] = [];
  const blanked = text.replace(SEPARATOR, (separator) => ' '.repeat(separator.length));
  for (let at = 0; at < blanked.length; at += 1) if (blanked[at] !== ' ') places.push(at);
  findPieces(blanked.replaceAll(' ', ''), byLength, (start, end) =>
    mark(places[start] ?? 0, (places[end - 1] ?? 0) + 1),
  );
}

/** All that a search of these texts would look through, or undefined if that is long. */
function listSearched(texts: readonly string[]): string | undefined {
  if (texts.join('').length > MAX_NARROWING_LENGTH) return undefined;
  const searched = new Set<string>();
  for (const text of texts) {
    maskFound(text, (reading) => {
      searched.add(reading).add(reading.replace(SEPARATOR, ''));
      for (const { pattern, read } of ENCODINGS)
        for (const [run] of reading.matchAll(pattern))
          searched.add(decoder.decode(read(run) ?? undefined));
    });
  }
  return [...searched].map(fold).join('\n');
}

/** Rules out most values at a glance. A short, plain word is its own only piece. */
function mayBeIn(searched: string, value: string): boolean {
  const isOnePiece = value.length <= PIECE_LENGTH && PLAIN_WORD.test(value);
  return !isOnePiece || searched.includes(value.toLowerCase());
}

export type Masker = (text: string) => string;

/**
 * Hides the values wherever a text repeats them: in any case, escaped, or in base64 or hex. Numbers, or
 * with `regroupsAll` all values, are also found with other spaces or dashes than they have. Where it
 * will be given no texts but `texts`, it does not index values that are in none of them.
 */
export function createValueMasker(
  all: readonly string[],
  { texts, regroupsAll }: { regroupsAll?: boolean; texts?: readonly string[] } = {},
): Masker {
  if (all.includes(UNKNOWN_VALUES)) return (text) => (text === TEXT_GONE ? text : MASK);
  if (all.length === 0) return (text) => text;
  const within = texts && all.length > MANY_VALUES ? listSearched(texts) : undefined;
  const values = within === undefined ? all : all.filter((value) => mayBeIn(within, value));
  const regrouped = regroupsAll ? values : values.filter((value) => /\d{4}/.test(value));
  const byLength = collectPieces(withDoubledQuotes(values), within);
  const joined = collectPieces(
    regrouped
      .map((value) => (PLAIN_WORD.test(value) ? value : value.replace(SEPARATOR, '')))
      .filter(({ length }) => length >= SHORT_LENGTH),
    within,
  );
  if (byLength.size + joined.size === 0) return (text) => text;
  return (text) =>
    maskFound(text, (reading, mark) => {
      findPieces(reading, byLength, mark);
      findRegrouped(reading, joined, mark);
      for (const { pattern, read } of ENCODINGS) {
        for (const { 0: run, index } of reading.matchAll(pattern)) {
          if (containsLongPiece(read(run), byLength)) mark(index, index + run.length);
        }
      }
    });
}

/** Takes out what has the shape, or the name, of a credential. */
export function removeCredentials(text: string): string {
  return maskFound(text, findCredentials);
}

/** Whether error text that is stored may be this one, though it is gone or still has its credentials. */
export function isStoredAs(text: string | null, stored: string | null): boolean {
  if (stored === text || stored === TEXT_GONE) return true;
  // Nixie 0.1 stored only the start of a long text.
  const cutAt = stored?.length === MAX_MESSAGE_LENGTH ? (text?.indexOf('\n[… ') ?? -1) : -1;
  if (cutAt > 0 && stored?.startsWith(text?.slice(0, cutAt) ?? '')) return true;
  return (
    stored !== null && text !== null && text.includes(MASK) && removeCredentials(stored) === text
  );
}

/** For error text, which loses any credential as well as the values. Those are read only once. */
export function createTextMasker(hiddenValues: readonly string[]): Masker {
  const maskValues = createValueMasker(hiddenValues);
  return (text) => maskValues(removeCredentials(text));
}

/** The same, for texts that are all at hand. */
export function maskTexts(texts: readonly string[], hiddenValues: readonly string[]): string[] {
  const plain = texts.map(removeCredentials);
  return plain.map(createValueMasker(hiddenValues, { texts: plain }));
}

export function maskText(text: string, hiddenValues: readonly string[]): string {
  return maskTexts([text], hiddenValues)[0] ?? MASK;
}
