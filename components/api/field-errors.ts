import { Problem } from '@/domain/common/problem';
import type { FieldError } from '@/domain/common/replies';

/** What the screens call the fields whose names, split into words, would not say it. */
const LABELS = new Map(
  Object.entries({
    afterMs: 'delay',
    approvalThreshold: 'approval limit',
    approvalsRequired: 'approvals needed',
    baseDelayMs: 'first wait',
    bodyBase64: 'body',
    concurrency: 'requests at once',
    completion: 'when an event is done',
    confirmWithinMs: 'confirmation deadline',
    exceptQueues: 'queues left out',
    expiresAt: 'expiry',
    formatKind: 'body format',
    formatRows: 'body schemas',
    idFrom: 'event id',
    idempotent: 'safe to repeat',
    ids: 'selected items',
    keepSecrets: 'consent',
    maskPaths: 'masked paths',
    maxAttempts: 'attempts',
    maxDelayMs: 'longest wait',
    maxElapsedMs: 'time limit',
    maxPerDay: 'items a day',
    maxPerItem: 'tries for each item',
    maxRatePerSecond: 'rate cap',
    maxWaiting: 'most deliveries waiting',
    patch: 'steps',
    patchFrom: 'correction',
    pauseAboveFailureRate: 'failure brake',
    planHash: 'preview',
    probeUrl: 'status URL',
    q: 'query',
    ratePerSecond: 'top rate per second',
    retentionDays: 'days to keep bodies',
    runbookUrl: 'runbook',
    scopes: 'job',
    signingScheme: 'signature',
    snoozedUntil: 'end of the snooze',
    startAt: 'start time',
    statusMap: 'statuses',
    text: 'note',
    ticketUrl: 'ticket',
    toleranceSeconds: 'timestamp tolerance',
    typeFrom: 'event type',
    url: 'URL',
  }),
);

/** Objects whose keys the person typed. */
const KEYED = { headers: 'header', statusMap: 'status', schemas: 'schema for' };

function labelPart(part: string): string {
  const [name = '', index] = part.split(/[[\]]/);
  const label =
    LABELS.get(name) ??
    name.replace(/Ms$/, '').replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return index ? `${label.replace(/s$/, '')} ${Number(index) + 1}` : label;
}

/** `pace.startAt` as "start time", and `ownerRules[0].team` as "owner rule 1, team". */
export function labelField(path: string): string {
  const keyed = Object.entries(KEYED).find(([name]) => path.startsWith(`${name}.`));
  if (keyed) return `${keyed[1]} “${path.slice(keyed[0].length + 1)}”`;
  const parts = path.replace(/^(pace|retry|options|expected)\./, '').split('.');
  return parts.map(labelPart).join(', ');
}

export function capitalise(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The validator's own messages, which speak of types. */
const PLAIN: [RegExp, string][] = [
  [/^Invalid input: expected number.*/, 'Must be a number'],
  [/^Invalid input: expected int.*/, 'Must be a whole number'],
  [/^Invalid input: expected \w+, received null/, 'Required'],
  [/^Invalid option: .*/, 'Choose one'],
  [/^Invalid ISO datetime/, 'Must be a date and a time'],
  [/^Too small: expected (?:array|string) to have >=1 .*/, 'Must not be empty'],
  [/^Too small: expected \w+ to (be|have) >=/, 'Must $1 at least '],
  [/^Too big: expected \w+ to (be|have) <=/, 'Must $1 at most '],
];

function inPlainWords({ field, message }: FieldError): FieldError {
  // The API says to set `keepSecrets` to true, which on a screen is a tick box.
  if (field === 'keepSecrets')
    return { field, message: 'Tick this, or replace the stored secrets' };
  return { field, message: PLAIN.reduce((text, rule) => text.replace(...rule), message) };
}

export function describeFieldError({ field, message }: FieldError): string {
  return field === 'request' ? message : `${capitalise(labelField(field))}: ${message}`;
}

/** A problem's `detail`, with labels where it lists its fields by their paths. */
export function describeProblem(detail: string, errors: FieldError[] = []): string {
  if (!errors.some(({ field }) => detail.startsWith(`${field}: `))) return detail;
  return errors.map(inPlainWords).map(describeFieldError).join('; ');
}

/** The fields that an error names, whether the server found the mistake or this browser did. */
export function fieldErrorsOf(error: unknown): FieldError[] {
  const problem =
    error instanceof Problem
      ? error.extras
      : (error as { problem?: { errors?: FieldError[] } } | null | undefined)?.problem;
  return problem?.errors?.map(inPlainWords) ?? [];
}
