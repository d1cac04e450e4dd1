import type { Transaction } from '@/db/database';
import { formatNumber, plural } from '@/domain/common/format';
import { formatQuery } from '@/domain/queries/query';
import type { AlertContent } from '@/domain/triage/replies';

const MAX_LINES = 5;
const MAX_SUBJECTS = 100;
/** As many ids as always fit in a query. */
const MAX_LINKED_GROUPS = 150;
const MAX_TYPED_LENGTH = 200;

/** The causes of one alert. */
export interface Gathered {
  team: string;
  /** Each subject, with the name of the person who caused it, if one did. */
  subjects: Map<string, string | null>;
  now: Date;
}

/** Says how things stand now. Null when nothing is left to say. */
export type Describe = (tx: Transaction, gathered: Gathered) => Promise<AlertContent | null>;

export function nameDestinations(rows: { destination: string }[]): string {
  const slugs = [...new Set(rows.map(({ destination }) => destination))];
  return slugs.length === 1 ? slugs.join() : plural(slugs.length, 'destination');
}

/** What a person typed, short and on one line, so that it cannot pass for a line of Nixie's. */
export function oneLine(typed: string): string {
  const line = typed.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  if (line.length <= MAX_TYPED_LENGTH) return line;
  return `${line.slice(0, MAX_TYPED_LENGTH).replace(/\p{Cs}$/u, '')}…`;
}

/** A line for each of the first few rows, and the ids of all. */
export function listRows<Row extends { subject: string }>(
  rows: Row[],
  describe: (row: Row) => string,
): Pick<AlertContent, 'lines' | 'subjects'> {
  const lines = rows.slice(0, MAX_LINES).map(describe);
  const more = rows.length - lines.length;
  return {
    lines: more > 0 ? [...lines, `And ${formatNumber(more)} more.`] : lines,
    subjects: rows.map(({ subject }) => subject),
  };
}

export function capSubjects(content: AlertContent): AlertContent {
  return { ...content, subjects: content.subjects.slice(0, MAX_SUBJECTS) };
}

/** Commas and colons may stand in a URL's query, and a long list stays short enough for a chat message. */
export function encodeList(text: string): string {
  return encodeURIComponent(text).replace(/%2C|%3A/g, decodeURIComponent);
}

/** Adds the link to exactly these groups, or with `overdue` to their overdue items. */
export function linkGroups(
  team: string,
  content: Omit<AlertContent, 'path'>,
  show: 'groups' | 'overdue' = 'groups',
): AlertContent {
  const ids = content.subjects.slice(0, MAX_LINKED_GROUPS);
  const isCut = ids.length < content.subjects.length;
  const lines = [...content.lines, ...(isCut ? [`The link shows the first ${ids.length}.`] : [])];
  const q = encodeList(
    formatQuery([
      { qualifier: 'group', values: ids, negated: false },
      { qualifier: 'owner', values: [team], negated: false },
    ]),
  );
  const paths = {
    groups: ids.length === 1 ? `/groups/${ids.join()}` : `/?q=${q}`,
    overdue: `/dead-letters?q=is:overdue%20${q}`,
  };
  return { ...content, lines, path: paths[show] };
}
