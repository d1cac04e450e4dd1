import { withoutBoilerplate } from './boilerplate';
import type { Category } from './category';
import { ONCE_CONNECTED, readCategory, TURNED_AWAY, WHILE_CONNECTING } from './category-rules';
import { readLines, readMembers, splitTrace } from './chain';
import type { ExceptionView } from './replies';
import { readReplyText } from './reply-text';
import type { Exception } from './runtimes/exception';
import { findStatus } from './status';
import { readValidation } from './validation';

/** What one exception says, in the fewest words. */
export interface Statement {
  exception: Exception;
  /** Without its package. */
  type: string | null;
  message: string;
  /** The HTTP status that its message tells of. */
  status: number | null;
  /** It comes from a validator, and names the fields. */
  namesFields: boolean;
}

/** What is left at the bottom when something is cut off. An exception above it tells what was going on. */
const MECHANISM =
  /^(timeout|(Timeout|Cancelled|TaskCanceled|OperationCanceled|ClosedChannel|EOF|Interrupted|IO|Socket(?!Error)|WouldBlock)(Error|Exception)?|StopIteration|Empty|IO::\w+Wait(Read|Writ)able)$/;
const SAYS_LITTLE = /^(timed out|\d*|.*\bcancell?ed\.?|.* would block)$/i;
/** Programs catch these in the ordinary course of things, to raise what they mean. */
const ROUTINE = /^(KeyError|IndexError|AttributeError|ValueError|TypeError|StopIteration)$/;
const RETRY = /Retry|Retries|Reject/;
/** Such an exception has its reasons suppressed. Under any other, they failed while cleaning up. */
const GAVE_UP = /\b(?:g[ai]ve|giving) up\b|\battempts\b|retries|retry/i;

function shortType(type: string): string {
  return type.includes('::') ? type.split('::').slice(-2).join('::') : type.replace(/.*[.\\+]/, '');
}

function readStatement(exception: Exception): Statement {
  const type = exception.type && shortType(exception.type);
  const fields = readValidation(exception.message);
  const whole = withoutBoilerplate(exception.message);
  return {
    exception,
    type,
    message: fields ?? readReplyText(whole),
    status: findStatus(whole),
    namesFields: fields !== null,
  };
}

function categoryOf({ type, message, namesFields }: Statement): Category | undefined {
  return namesFields ? 'invalid_contract' : readCategory(type, message);
}

/** Drops what was merely being handled, where the handler meant to raise something else or had its own bug. */
function withoutBystanders(statements: Statement[]): Statement[] {
  const end = statements.findIndex(({ exception, type }, index) => {
    const handler = statements[index - 1];
    if (!exception.isContext || !handler || RETRY.test(handler.type ?? '')) return false;
    return ROUTINE.test(type ?? '') || categoryOf(handler) === 'processing_error';
  });
  return end === -1 ? statements : statements.slice(0, end);
}

function isMechanism({ type, message }: Statement): boolean {
  return MECHANISM.test(type ?? '') && SAYS_LITTLE.test(message);
}

function says({ type, message }: Statement, pattern: RegExp): boolean {
  return pattern.test(`${type ?? ''} ${message}`);
}

/** The root cause, unless one that wraps it knows the field, the status or what was interrupted. */
function findTelling(statements: Statement[]): Statement | undefined {
  const root = statements.at(-1);
  if (statements.length < 2) return root;
  const deepest = statements.findLast((statement) => !isMechanism(statement));
  const timeout =
    root?.type?.includes('Cancel') && isMechanism(root)
      ? statements.findLast(({ type }) => type?.includes('Timeout'))
      : undefined;
  return (
    statements.findLast(({ namesFields, status }) => namesFields || status !== null) ??
    (deepest && categoryOf(deepest) ? deepest : (timeout ?? root))
  );
}

/** What some exceptions say together. */
interface Reading {
  cause?: Statement;
  category?: Category;
}

function readTogether(statements: Statement[]): Reading {
  const cause = findTelling(statements);
  if (!cause) return {};
  const wrappers = statements.slice(0, statements.indexOf(cause)).reverse();
  let category = categoryOf(cause);
  for (const wrapper of wrappers) category ??= categoryOf(wrapper);
  if (category === 'outcome_unknown' && wrappers.some((one) => says(one, WHILE_CONNECTING)))
    category = 'downstream_unavailable';
  return { cause, category };
}

/** Whether `outer` tells of the same failure as `inner`, and not of what was tried next. */
function wraps(outer: Statement, inner: Statement): boolean {
  const { message, isContext, mayBeContext } = inner.exception;
  const quotes = (text: string | null): boolean =>
    text !== null && !SAYS_LITTLE.test(text) && outer.exception.message.includes(text);
  if (quotes(inner.type) || quotes(message)) return true;
  if (!isContext && !mayBeContext) return !says(outer, ONCE_CONNECTED);
  return says(outer, WHILE_CONNECTING) && !says(outer, /refused/i) && !says(inner, ONCE_CONNECTED);
}

/** A timeout that is given an earlier refusal as its cause is an attempt of its own. */
function followsRefusal(outer: Statement, causes: Statement[]): boolean {
  const [inner] = causes;
  // Python marks what was merely being handled, so what it calls a cause is one.
  if (!inner || inner.exception.isContext === false) return false;
  return (
    causes.some((one) => one.status === 429 || one.status === 503 || says(one, TURNED_AWAY)) &&
    categoryOf(outer) === 'outcome_unknown' &&
    categoryOf(inner) !== 'outcome_unknown'
  );
}

/** The separate failures in one chain, the latest first. */
function splitAttempts(statements: Statement[]): Reading[] {
  const attempts: Statement[][] = [];
  for (const [index, inner] of statements.entries()) {
    const outer = statements[index - 1];
    if (outer && wraps(outer, inner) && !followsRefusal(outer, statements.slice(index)))
      attempts.at(-1)?.push(inner);
    else attempts.push([inner]);
  }
  return attempts.map(readTogether);
}

function mayHaveArrived({ cause, category }: Reading): boolean {
  return !cause?.status && category === 'outcome_unknown';
}

/** An aggregate's message quotes those of its members, and so seems to have the status of one. */
function hasStatusOf({ cause: outer }: Reading, { cause: member }: Reading): boolean {
  if (!member?.status || outer?.status !== member.status) return false;
  return outer.exception.message.includes(`(${member.exception.message})`);
}

/** An attempt that may have arrived comes before any other, since a replay could repeat it. */
function chooseReading(statements: Statement[], members: Statement[][]): Reading {
  const telling = withoutBystanders(statements);
  const together = readTogether(telling);
  if (mayHaveArrived(together)) return together;
  const attempts = splitAttempts(statements);
  // The first failure was merely being handled.
  if (telling.length < statements.length) attempts.pop();
  const others = members.flatMap(splitAttempts);
  const whole = others.find((other) => hasStatusOf(together, other)) ?? together;
  const all = [...attempts, ...others];
  const inDoubt =
    all.find(mayHaveArrived) ??
    [whole, ...all].find(({ cause }) => cause?.status === 502 || cause?.status === 504);
  if (inDoubt) return inDoubt;
  const isExplained = ({ cause, category }: Reading): boolean => Boolean(cause?.status ?? category);
  const gaveUp = !isExplained(whole) && telling.some((one) => says(one, GAVE_UP));
  return (gaveUp ? others.find(isExplained) : undefined) ?? whole;
}

export interface Diagnosis {
  /** The chain of causes, the outermost first, and then the aggregated or suppressed error that tells, if one does. */
  chain: Exception[];
  /** The one that tells what went wrong. Left out for an empty text. */
  cause?: Statement;
  /** By types and messages, and never by frames. A status in `cause` comes before it. */
  categorise(): Category;
}

export function diagnose(text: string): Diagnosis {
  const lines = splitTrace(text);
  const own = readLines(lines);
  const members = readMembers(lines);
  const { cause, category } = chooseReading(
    own.map(readStatement),
    members.map((member) => member.map(readStatement)),
  );
  const chain = [
    ...own,
    ...(members.find((member) => cause && member.includes(cause.exception)) ?? []),
  ];

  function categorise(): Category {
    if (!cause) return 'unclassified';
    const wasThrown = chain.some(
      ({ type, frames }) => frames.length > 0 || !/^([Ee]rror)?$/.test(type ?? ''),
    );
    return category ?? (wasThrown ? 'processing_error' : 'unclassified');
  }
  return { chain, cause, categorise };
}

/** Empty for a text that is no more than one message. */
export function listExceptions(text: string): ExceptionView[] {
  const { chain, cause } = diagnose(text);
  if (chain.length < 2 && !chain[0]?.frames.length) return [];
  return chain.map((exception) => ({
    type: exception.type,
    message: exception.message,
    frames: exception.frames.map((frame) => ({ text: frame.text, isLibrary: frame.isLibrary })),
    isTelling: exception === cause?.exception,
  }));
}
