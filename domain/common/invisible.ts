/* Finds the characters that cannot be seen, and the text that would reorder what stands beside it. */

const NAMES: Record<string, string> = {
  '\0': 'NUL',
  '\r': 'CR',
  '\x1b': 'ESC',
  '\x7f': 'DEL',
  '\xa0': 'NBSP',
  '\xad': 'SHY',
  '\u061c': 'ALM',
  '\u200b': 'ZWSP',
  '\u200c': 'ZWNJ',
  '\u200d': 'ZWJ',
  '\u200e': 'LRM',
  '\u200f': 'RLM',
  '\u202a': 'LRE',
  '\u202b': 'RLE',
  '\u202c': 'PDF',
  '\u202d': 'LRO',
  '\u202e': 'RLO',
  '\u2060': 'WJ',
  '\u2066': 'LRI',
  '\u2067': 'RLI',
  '\u2068': 'FSI',
  '\u2069': 'PDI',
  '\ufeff': 'BOM',
};

const PLAIN = /^[\t\n\x20-\x7e]*$/;
const USUAL_SPACE = String.raw`[\t\n \u3000]|\r\n`;
const PICTURE = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]`;
/** Emoji are spelt with these, and there they can be seen. */
const IN_EMOJI = String.raw`(?<=${PICTURE})\ufe0f|\ufe0f\u20e3|(?<=${PICTURE}\ufe0f?)\u200d${PICTURE}`;
export const INVISIBLE = String.raw`(?!${USUAL_SPACE}|${IN_EMOJI})[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;

const RIGHT_TO_LEFT = String.raw`(?:(?!\p{Cf})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}])`;
/** A phrase reads in its own direction, and ends where a field might. Persian is spelt with ZWNJ. */
const PHRASE = String.raw`${RIGHT_TO_LEFT}(?:(?:[\d .!?-]|, |\u200c){0,16}${RIGHT_TO_LEFT}){0,1000}`;
const SPECIAL = new RegExp(`((?:${INVISIBLE}){1,1000})|${PHRASE}`, 'gu');

/** A page cannot afford an element for each of a million. */
const MAX_PIECES = 5000;
const MOST_NAMED = 3;

export type TextPiece =
  | { kind: 'plain' | 'right_to_left'; text: string }
  | { kind: 'invisible'; text: string; name: string }
  /** What follows the last piece that there was room for. */
  | { kind: 'rest'; text: string };

export function toCodePoint(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

function nameRun(run: string): string {
  const names = Array.from(run, (character) => NAMES[character] ?? toCodePoint(character));
  if (names.length > 1 && new Set(names).size === 1) return `${names[0]}×${names.length}`;
  const more = names.length > MOST_NAMED ? ` +${names.length - MOST_NAMED}` : '';
  return names.slice(0, MOST_NAMED).join(' ') + more;
}

/** The pieces join up to the text again, unchanged. */
export function splitInvisible(text: string): TextPiece[] {
  if (PLAIN.test(text)) return [{ kind: 'plain', text }];
  const pieces: TextPiece[] = [];
  let done = 0;
  for (const { 0: found, 1: run, index } of text.matchAll(SPECIAL)) {
    if (pieces.length >= MAX_PIECES) return [...pieces, { kind: 'rest', text: text.slice(done) }];
    if (index > done) pieces.push({ kind: 'plain', text: text.slice(done, index) });
    pieces.push(
      run
        ? { kind: 'invisible', text: run, name: nameRun(run) }
        : { kind: 'right_to_left', text: found },
    );
    done = index + found.length;
  }
  return done < text.length ? [...pieces, { kind: 'plain', text: text.slice(done) }] : pieces;
}
