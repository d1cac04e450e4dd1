import type { FoundQueue } from './kind';

/** The most that one collector reads. Each may need two destinations. */
export const MAX_QUEUES = 250;
/** The most that are looked into at once, for a pattern or for discovery. */
export const MAX_FOUND = 1000;

/** Which queues a collector reads, where that is not the one in `queue`. */
export interface QueueChoice {
  queues: string[];
  pattern: string | null;
  exceptQueues: string[];
}

export function readsMany({ queues, pattern }: Pick<QueueChoice, 'queues' | 'pattern'>): boolean {
  return queues.length > 0 || pattern !== null;
}

const MAX_NAMED = 3;

/** `a, b, c and 2 more`. */
export function nameQueues(names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return `${names.slice(0, MAX_NAMED).join(', ')}${more}`;
}

/** `*` stands for any text, and every other character for itself. */
export function matchesPattern(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  let from = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, from);
    if (at === -1) return false;
    from = at + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && from <= name.length - last.length;
}

/** Whether it is for the pattern to take or pass over this queue. One that is named is read regardless. */
export function isMatched({ queues, pattern, exceptQueues }: QueueChoice, name: string): boolean {
  if (pattern === null || queues.includes(name) || exceptQueues.includes(name)) return false;
  return matchesPattern(pattern, name);
}

/** Not `failed`, which ends the names of many events' work queues, as in `payment.failed`. */
const DEAD_WORD = /(^|[^a-z])(dl[qtx]|dead(letters?)?|errors?|poison|parking(lot)?)($|[^a-z])/i;

export function hasDeadLetterWord(nameOrPattern: string): boolean {
  return DEAD_WORD.test(nameOrPattern.replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, '.'));
}

/** Why a pattern leaves a queue that it matches. */
export interface PassedOver {
  cause: 'collected' | 'in_use' | 'unproven' | 'full';
  text: string;
}

export interface Match extends Pick<FoundQueue, 'role' | 'note'> {
  /** The other collector that reads it. Its slug is null where it may not be told. */
  rival: { slug: string | null } | null;
  /** This collector reads it already. */
  isTaken: boolean;
}

export function describeRival({ slug }: { slug: string | null }): string {
  return slug === null ? 'Another team’s collector' : `The collector ${slug}`;
}

/**
 * A work queue whose consumer is down looks like any other. So where that would be read too, it takes more than
 * the lack of a sign of use: the broker must say that it holds dead letters, or else the pattern must.
 */
export function judgeMatch(
  { pattern, readsWork }: { pattern: string; readsWork: boolean },
  { role, note, rival, isTaken }: Match,
): PassedOver | null {
  if (rival) return { cause: 'collected', text: `${describeRival(rival)} reads it.` };
  if (role === 'in_use') return { cause: 'in_use', text: note ?? 'It is in use.' };
  if (role === 'dead_letters' || isTaken || !readsWork || hasDeadLetterWord(pattern)) return null;
  return { cause: 'unproven', text: 'Nothing shows that it holds dead letters.' };
}

/** Whether failures may be going unseen there. A work queue that `*` leaves alone is no news. */
export function mayHideFailures(name: string, passedOver: PassedOver | null): boolean {
  if (passedOver === null || passedOver.cause === 'collected') return false;
  return passedOver.cause === 'full' || hasDeadLetterWord(name);
}
