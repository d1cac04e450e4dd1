import { MASK } from '../masking/policy';
import { createValueMasker, UNKNOWN_VALUES, type Masker } from '../masking/text';
import { MAX_FIELD_NAME_LENGTH, MAX_FIELD_VALUE_LENGTH } from './field-name';
import { formatQuery, parseQuery } from './query';
import { tokenize } from './search-tokens';
import type { Term } from './term';

const MIN_LENGTH = 6;
/** `approved`, `cost_centre`, `refund.created`: the words of a schema, which a sentence shares by chance. */
const IDENTIFIER = /^[a-z][A-Za-z_.-]*$/;
const ONE_WORD = /^\p{L}+$/u;
/** A card or account number, or an email address. */
const PERSONAL =
  /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b|\b\d{4}(?:[ -]?\d{4,6}){2,3}\b|[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g;

/**
 * For a note or a reason. It is masked once and for good, since the audit trail cannot be changed,
 * so only values that are unlikely to be the writer's own words are taken out. Where a body's values
 * cannot be known, whatever looks like one goes.
 */
export function maskTyped(typed: string, hiddenValues: readonly string[]): string {
  const telling = hiddenValues.filter((value) => {
    if (value.length < MIN_LENGTH || IDENTIFIER.test(value)) return false;
    return value !== UNKNOWN_VALUES && (!ONE_WORD.test(value) || typed.includes(value));
  });
  const masked = createValueMasker(telling, { regroupsAll: true, texts: [typed] })(typed);
  return hiddenValues.includes(UNKNOWN_VALUES) ? masked.replace(PERSONAL, MASK) : masked;
}

/** Whether `stored` may be `typed` as it was masked. It looks at no hidden value, so it confirms no guess. */
export function mayBeMaskOf(stored: string, typed: string): boolean {
  const [first = '', ...rest] = stored.split(MASK);
  const last = rest.pop();
  if (last === undefined || !typed.startsWith(first)) return stored === typed;
  let end = first.length;
  for (const piece of rest) {
    const at = typed.indexOf(piece, end);
    if (at === -1) return false;
    end = at + piece.length;
  }
  return typed.slice(end).endsWith(last);
}

const TAKE_ANY_TEXT: Term['qualifier'][] = ['id', 'source', 'type'];

/** A key beneath a masked path is hidden too. A mask may be longer than what it hides. */
function maskTerm(term: Term, mask: Masker): Term {
  const { qualifier, field, values, prefixes } = term;
  const maskName = (name: string): string =>
    name.replace(/(?<=\.).*/s, (path) => mask(path)).slice(0, MAX_FIELD_NAME_LENGTH);
  if (qualifier === 'has') return { ...term, values: values.map(maskName) };
  if (field !== undefined) {
    const masked = values.map((value) => mask(value).slice(0, MAX_FIELD_VALUE_LENGTH));
    return { ...term, field: maskName(field), values: masked };
  }
  if (!TAKE_ANY_TEXT.includes(qualifier)) return term;
  return { ...term, values: values.map(mask), prefixes: prefixes?.map(mask) };
}

/** Masks a query's values and its free text, whose words are read together, since a value may be typed as several. */
export function maskQuery(q: string, mask: Masker): string {
  const terms = parseQuery(q);
  const words = terms.filter(({ qualifier }) => qualifier === null);
  const typed = words.map(({ start, end }) => q.slice(start, end)).join(' ');
  const masked = mask(typed);
  const qualified = terms.filter(({ qualifier }) => qualifier !== null);
  const rest = formatQuery(qualified.map((term) => maskTerm(term, mask)));
  if (masked === typed && rest === formatQuery(qualified)) return q;
  // The mask may have taken one of a pair of quotes.
  const kept = masked.split(/[\s"]+/).filter((word) => tokenize(word).length > 0);
  const free = kept.map((word) => {
    const negated = /^-./.test(word);
    return { qualifier: null, values: [negated ? word.slice(1) : word], negated };
  });
  return `${rest} ${formatQuery(free)}`.trim();
}

/** Masks what follows a link's host, so that it stays a link. */
export function maskLink(link: string, mask: Masker): string {
  return link.replace(
    /^(\w+:\/\/[^/?#]*[/?#])(.*)/s,
    (_, host: string, rest: string) => host + mask(rest),
  );
}
