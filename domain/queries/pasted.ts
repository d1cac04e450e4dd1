import { Problem } from '../common/problem';
import { quoteIf } from './pieces';
import { parseQuery } from './query';
import { tokenize } from './search-tokens';

export type Numbered = 'dead_letter' | 'batch' | 'group';

/** The ways in which text from a log, a chat or a ticket may be meant. */
export interface Pasted {
  /** Without the quotes, brackets and punctuation that were copied with it. */
  bare: string;
  eventIds: string[];
  /** `isSure` when it was written as one of Nixie's numbers, and not as digits alone. */
  number: { id: number; of: Numbered[]; isSure: boolean } | null;
  /** The filter for the dead letters that it describes. Null if it has nothing to search for. */
  q: string | null;
}

const NOUNS: Record<string, Numbered> = {
  'dead letter': 'dead_letter',
  item: 'dead_letter',
  batch: 'batch',
  group: 'group',
};
const NUMBER = /^(?:(dead letter|item|batch|group) ?)?(#)?([1-9]\d{0,14})$/;
const OPENING = /^[\s\p{Cf}"'`“”‘’«»„<([]+/u;
const CLOSING = /[\s\p{Cf}"'`“”‘’«»>)\],;.]+$/u;
const BETWEEN_WORDS = /[\s"'`“”‘’,;=]+/;
/** A shorter word in a sentence, such as a status, is unlikely to be meant as an id. */
const LIKE_AN_ID = /^(?=.*\d).{6,}$/;
const MAX_EVENT_IDS = 20;

function unwrap(text: string): string {
  return text.replace(OPENING, '').replace(CLOSING, '');
}

function readNumber(bare: string): Pasted['number'] {
  const [, noun = '', sign, digits] = NUMBER.exec(bare.toLowerCase()) ?? [];
  if (!digits) return null;
  const of = NOUNS[noun] ? [NOUNS[noun]] : Object.values(NOUNS);
  return { id: Number(digits), of, isSure: Boolean(noun || sign) };
}

function isFilter(text: string): boolean {
  try {
    return parseQuery(text).some(({ qualifier }) => qualifier !== null);
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  }
}

/** Only a qualifier makes it a filter. Anything else is text, in which a leading `-` negates nothing. */
function toQuery(text: string, bare: string): string | null {
  if (isFilter(text)) return text;
  if (tokenize(bare).length === 0) return null;
  return quoteIf(/\W/, bare);
}

export function readPasted(text: string): Pasted {
  const bare = unwrap(text).replace(/\s+/g, ' ') || text;
  const words = text.split(BETWEEN_WORDS).map(unwrap);
  const ids = [text, bare, ...words.filter((word) => LIKE_AN_ID.test(word))];
  return {
    bare,
    eventIds: [...new Set(ids)].slice(0, MAX_EVENT_IDS),
    number: readNumber(bare),
    q: toQuery(text, bare),
  };
}
