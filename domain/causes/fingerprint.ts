import { toStorable } from '../common/input';
import { MAX_MESSAGE_LENGTH } from '../common/limits';
import { MASK } from '../masking/policy';
import { blankVarying, levelBlanks, type Witness } from './blanks';
import { diagnose, type Diagnosis } from './diagnose';
import type { CauseExplanation } from './replies';

const MAX_TITLE_LENGTH = 140;
const STARTS_WITH_TYPE = /^(\d{3} )?[\w:$]*[A-Z][\w$]*: /;
const TITLE_END_LENGTH = 56;
const MAX_PATTERN_LENGTH = 1000;
const MAX_PLACE_LENGTH = 60;
const MAX_BLANKS_LISTED = 20;

const HIDDEN_TEXT = 'Error text is hidden';

export interface Failure {
  status: number | null;
  message: string | null;
}

/** One message from two places in the application is two bugs. A dependency's fault, or a constraint's, is one wherever it is met. */
function findPlace({ chain, cause, categorise }: Diagnosis): string | null {
  const frames = [cause?.exception, ...chain.toReversed()].flatMap((one) => one?.frames ?? []);
  const place = frames.find((frame) => !frame.isLibrary && frame.place)?.place;
  const namesItsOwn =
    cause?.status ||
    /constraint|duplicate (key|entry)(?!.{0,1000}attempted merging)/i.test(cause?.message ?? '');
  if (!place || namesItsOwn || categorise() !== 'processing_error') return null;
  return place.slice(-MAX_PLACE_LENGTH);
}

/** `Type: message in place`, after the status, which comes once though the text may start with it too. */
function describe({ status, message }: Failure, witness?: Witness): string {
  // A hidden value varies as an id does, so it is blanked as one.
  const diagnosis = diagnose(toStorable(message ?? '', MAX_MESSAGE_LENGTH).replaceAll(MASK, '0'));
  const { cause } = diagnosis;
  let text = cause?.message.slice(0, 2 * MAX_PATTERN_LENGTH) ?? '';
  if (status !== null) text = text.replace(new RegExp(`^(HTTP )?${status}\\b[ :-]*`), '');
  const said = blankVarying(text, cause?.status ?? null, witness).replace(/^<time>( <n>)? /, '');
  const addsNothing =
    /^(error|exception)$/i.test(cause?.type ?? '') || said.startsWith(`${cause?.type} `);
  const type = said && addsNothing ? null : cause?.type;
  const told = cause?.status && !said.includes(String(cause.status)) ? cause.status : null;
  const place = findPlace(diagnosis);
  const heading = [type, place ? said.replace(/\.$/, '') : said].filter(Boolean).join(': ');
  const words = [status ?? told, heading, place && `in ${place}`].filter(Boolean).join(' ');
  return toStorable(words, MAX_PATTERN_LENGTH);
}

/** Four characters that tell apart two causes which differ only in what their titles leave out. */
function tagOf(text: string): string {
  let hash = 0;
  for (let at = 0; at < text.length; at += 1) hash = (hash * 31 + text.charCodeAt(at)) % 1_679_609;
  return hash.toString(36).padStart(4, '0');
}

function toTitle(pattern: string, fingerprint: string): string {
  if (pattern.length <= MAX_TITLE_LENGTH) return pattern;
  // An exception says what is wrong first. Errors that are wrapped into one line, as Go's are, say it last.
  const kept = STARTS_WITH_TYPE.test(pattern)
    ? ''
    : pattern.slice(-TITLE_END_LENGTH).replace(/^\S{0,20} /, '');
  const end = [' …', kept, `#${tagOf(fingerprint)}`].filter(Boolean).join(' ');
  const start = pattern.slice(0, MAX_TITLE_LENGTH - end.length).replace(/ \S{0,20}$/, '');
  return (start + end).toWellFormed();
}

interface Cause {
  fingerprint: string;
  title: string;
}

function toCause({ status, message }: Failure, pattern: string): Cause {
  const fingerprint = levelBlanks(pattern);
  if (message === MASK)
    return { fingerprint, title: [status, HIDDEN_TEXT].filter(Boolean).join(' ') };
  if (status !== null && pattern === String(status))
    return { fingerprint, title: `${status} with no error text` };
  return { fingerprint, title: toTitle(pattern, fingerprint) || 'No error text' };
}

/** Failures with one cause get one fingerprint. It is made from the same words as the title, so that two causes do not share one. */
export function describeCause(failure: Failure): Cause {
  return toCause(failure, describe(failure));
}

/** The same, with what was blanked on the way. */
export function readCause(failure: Failure): Cause & Omit<CauseExplanation, 'said'> {
  const blanks = new Map<string, string>();
  // A 0 stands in for a hidden value on its way to being blanked as a number.
  const pattern = describe(failure, (text, blank) => {
    if (!/^\W?0\W?$/.test(text)) blanks.set(text, blank);
  });
  const blanked = [...blanks].slice(0, MAX_BLANKS_LISTED).map(([text, blank]) => ({ text, blank }));
  return { ...toCause(failure, pattern), pattern, blanked };
}

/** How a failure's fingerprint comes about. */
export function explainCause(failure: Failure): CauseExplanation {
  const { pattern, blanked } = readCause(failure);
  const { type, message } = diagnose(failure.message ?? '').cause?.exception ?? {};
  const said = toStorable([type, message].filter(Boolean).join(': '), MAX_PATTERN_LENGTH);
  return { pattern, said, blanked };
}
