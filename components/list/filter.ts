import { Problem } from '@/domain/common/problem';
import { quote } from '@/domain/queries/pieces';
import type { Qualifier } from '@/domain/queries/qualifiers';
import { formatQuery, parseQuery } from '@/domain/queries/query';
import type { Term } from '@/domain/queries/term';
import { isSpan, isTimeQualifier, resolveInstant } from '@/domain/queries/times';

export interface Mistake {
  message: string;
  start: number;
  end: number;
}

export function findMistake(q: string): Mistake | null {
  try {
    parseQuery(q);
    return null;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const { errors, position = { start: 0, end: q.length } } = error.extras;
    return { message: errors?.[0]?.message ?? error.message, ...position };
  }
}

function chooses(term: Term, qualifier: Qualifier): boolean {
  return term.qualifier === qualifier && !term.negated;
}

/** The values that a valid query asks for under one qualifier. */
export function valuesOf(q: string, qualifier: Qualifier): string[] {
  return parseQuery(q).flatMap((term) => (chooses(term, qualifier) ? term.values : []));
}

/** The query with that qualifier set to these values, or left out when there are none. */
export function withValues(q: string, qualifier: Qualifier, values: string[]): string {
  const others = parseQuery(q).filter((term) => !chooses(term, qualifier));
  return formatQuery(
    values.length > 0 ? [...others, { qualifier, values, negated: false }] : others,
  );
}

function listTimes(q: string): string[] {
  if (findMistake(q)) return [];
  return parseQuery(q).flatMap(({ qualifier, values }) =>
    isTimeQualifier(qualifier) ? values : [],
  );
}

function replaceTimes(q: string, replace: (value: string) => string): string {
  if (listTimes(q).length === 0) return q;
  return formatQuery(
    parseQuery(q).map((term) =>
      isTimeQualifier(term.qualifier) ? { ...term, values: term.values.map(replace) } : term,
    ),
  );
}

function pin(value: string, now: Date): string {
  return resolveInstant(value, now).toISOString().replace('.000Z', 'Z');
}

/** Turns `after:2h` into the instant that it means now, so that a link always shows the same span. */
export function pinTimes(q: string, now: Date): string {
  return replaceTimes(q, (value) => pin(value, now));
}

/** The spans of a query, by the instants that `pinTimes` makes of them. */
export function listSpans(q: string, now: Date): Record<string, string> {
  return Object.fromEntries(
    listTimes(q)
      .filter(isSpan)
      .map((span) => [pin(span, now), span]),
  );
}

/** Gives a pinned query its spans back, for a view that counts from each time that it is opened. */
export function unpinTimes(q: string, spans: Record<string, string>): string {
  return replaceTimes(q, (value) => spans[value] ?? value);
}

/** The others take their values from a fixed list, or a number, and a slip there is refused. */
const TAKE_ANY_NAME: Term['qualifier'][] = [
  null,
  'type',
  'source',
  'id',
  'destination',
  'owner',
  'field',
  'has',
];

/** Each name or text that a valid query leaves out, as a query that finds it. */
export function listExcluded(q: string): string[] {
  const parts = parseQuery(q)
    .filter(({ negated, qualifier }) => negated && TAKE_ANY_NAME.includes(qualifier))
    .flatMap(({ values, prefixes = [], ...term }) => [
      ...values.map((value) => ({ ...term, values: [value] })),
      ...prefixes.map((prefix) => ({ ...term, values: [], prefixes: [prefix] })),
    ]);
  return [...new Set(parts.map((part) => formatQuery([{ ...part, negated: false }])))];
}

/** The negated words of a valid query, each with its minus, which may be the start of an event id. */
export function listDashedWords(q: string): string[] {
  const negated = parseQuery(q).filter(({ negated, qualifier }) => negated && qualifier === null);
  return [...new Set(negated.map(({ start, end }) => q.slice(start, end)))];
}

/** A query with a mistake, as text to search for. Its first terms are kept while they are sound qualifiers. */
export function asText(q: string): string | null {
  let kept = 0;
  for (const { index, 0: word } of q.matchAll(/(?:"(?:[^"\\]|\\.)*"|\S)+/g)) {
    const start = q.slice(0, index + word.length);
    if (findMistake(start) || parseQuery(start).at(-1)?.qualifier === null) break;
    kept = start.length;
  }
  const rest = q.slice(kept).trim();
  const mended = `${q.slice(0, kept)} ${quote(rest)}`.trim();
  return findMistake(mended) ? null : mended;
}
