import { z } from 'zod';
import { CATEGORIES } from '../causes/category';
import { shortenError } from '../causes/shorten';
import { isStorable, slugSchema } from '../common/input';
import { parseInstant } from '../common/instant';
import { MAX_MESSAGE_LENGTH, MAX_REFERENCE_BYTES, MAX_REPORTS_PER_CALL } from '../common/limits';
import { invalidField } from '../common/problem';
import { isDatedAlike, readMessage, type Failure } from '../frameworks/read-message';
import { maskText } from '../masking/text';
import { encodeText } from '../payloads/body';
import { listCredentialForms } from '../payloads/credentials';
import type { Header } from '../payloads/header';
import { given, readRequest, tooLarge, type RequestValue } from '../payloads/request-json';
import { readBody, readHeaders } from './request-payload';

/** An event but for its body, however it came in. */
export interface EventFields {
  source: string;
  id: string;
  type: string | null;
  time: Date | null;
  orderingKey: string | null;
  headers: Header[];
}

export interface Report {
  /** Left out when the sender itself reported it. */
  stopReason?: 'collected';
  destination: string;
  /** The merged placeholder that it named, which a repeat will name too. */
  mergedFrom?: string;
  event: EventFields & {
    /** Null when none was reported, which is not the same as an empty one. */
    body: Uint8Array | null;
  };
  failure: Failure;
  /** What the reader of a file knows of the row that this was made from. */
  row?: {
    /** The same for one row however it is read. */
    key: string;
    /** It has a time with no zone, which was taken for UTC. */
    zoneless: boolean;
    /** The failure's time as it reads in UTC, where a chosen zone makes it another. */
    atInUtc: Date | null;
    /** Its id is a broker's, which other messages may have too. */
    sharedId: boolean;
    /** With other headers it is another message, whatever its id and body. */
    mayBeCopy: boolean;
  };
  /** Where in a log it was read, for the first time. So it is no repeat, however like another it is. */
  place?: string;
  /** It has only now arrived, so its dates may tell of an earlier failure, and must not make history of this one. */
  mayBeLater?: boolean;
  /** Its item already has this failure, so only its body can be news. */
  alreadyCounted?: boolean;
  /** One of its tries is a send of Nixie's, which the item has counted already. */
  includesSend?: boolean;
}

export const EVENT_FIELDS = [
  'source',
  'id',
  'type',
  'time',
  'orderingKey',
  'headers',
  'body',
  'bodyBase64',
] as const;
export const FAILURE_FIELDS = [
  'status',
  'message',
  'category',
  'attempts',
  'firstAttemptAt',
  'lastAttemptAt',
] as const;

const STATUS_HELP = 'Must be a whole number from 100 to 599, or 0 for no reply';
const ATTEMPTS_HELP = 'Must be a whole number from 0 to 1,000,000';
const statusSchema = z
  .int(STATUS_HELP)
  .refine((status) => status === 0 || (status >= 100 && status <= 599), STATUS_HELP);
const attemptsSchema = z.int(ATTEMPTS_HELP).min(0, ATTEMPTS_HELP).max(1_000_000, ATTEMPTS_HELP);
const categorySchema = z.enum(CATEGORIES, `Must be one of: ${CATEGORIES.join(', ')}`);

function readScalar<Value>(
  schema: z.ZodType<Value>,
  field: RequestValue | undefined,
): Value | null {
  const value = given(field);
  if (!value) return null;
  const result = schema.safeParse(value.scalar);
  if (!result.success) throw value.invalid(result.error.issues[0]?.message ?? 'Not valid');
  return result.data;
}

/** Never trimmed or cut, which could make two references one. Empty is as absent. */
function readName(field: RequestValue | undefined): string | null {
  const value = given(field);
  if (!value) return null;
  if (value.kind !== 'string') throw value.invalid('Must be a string');
  const name = value.text;
  if (name.length > MAX_REFERENCE_BYTES / 3 && encodeText(name).length > MAX_REFERENCE_BYTES) {
    throw tooLarge(value.field, 'Over the limit of 1,024 bytes');
  }
  if (!isStorable(name)) throw value.invalid('Must not hold a NUL or a broken character');
  return name || null;
}

function readTime(field: RequestValue | undefined): Date | null {
  const value = given(field);
  if (!value) return null;
  const time = parseInstant(value.text);
  if (time) return time;
  throw value.invalid('Must be a time with its zone, such as 2026-03-01T10:00:00Z, from 1970 on');
}

function required<Value>(
  value: Value | null | undefined,
  parent: RequestValue,
  key: string,
): Value {
  if (value === null || value === undefined) throw invalidField(parent.nameOf(key), 'Required');
  return value;
}

function readEvent(event: RequestValue, credentials: string[]): Report['event'] {
  const fields = event.fields(EVENT_FIELDS);
  const headers = given(fields.headers);
  return {
    source: required(readName(fields.source), event, 'source'),
    id: required(readName(fields.id), event, 'id'),
    type: readName(fields.type),
    time: readTime(fields.time),
    orderingKey: readName(fields.orderingKey),
    headers: headers ? readHeaders(headers, credentials) : [],
    body: readBody(fields),
  };
}

/** Error text may quote the event's credentials. They go before the cut, so that none is left in half. */
export function fitMessage(message: string, credentials: string[]): string | null {
  const forms = listCredentialForms(credentials.map((value) => value.slice(0, MAX_MESSAGE_LENGTH)));
  const masked = maskText(shortenError(message, 3 * MAX_MESSAGE_LENGTH), forms);
  return shortenError(masked, MAX_MESSAGE_LENGTH) || null;
}

function readFailure(failure: RequestValue | undefined, credentials: string[]): Report['failure'] {
  const fields = failure?.fields(FAILURE_FIELDS) ?? {};
  const firstAttemptAt = readTime(fields.firstAttemptAt);
  const lastAttemptAt = readTime(fields.lastAttemptAt);
  if (fields.firstAttemptAt && firstAttemptAt && lastAttemptAt && firstAttemptAt > lastAttemptAt) {
    throw fields.firstAttemptAt.invalid('Must not be after lastAttemptAt');
  }
  return {
    status: readScalar(statusSchema, fields.status) || null,
    message: fitMessage(given(fields.message)?.text ?? '', credentials),
    category: readScalar(categorySchema, fields.category),
    attempts: readScalar(attemptsSchema, fields.attempts),
    firstAttemptAt,
    lastAttemptAt,
  };
}

function readRow(row: RequestValue): Report['row'] {
  const { key, zoneless, atInUtc, sharedId, mayBeCopy } = row.fields([
    'key',
    'zoneless',
    'atInUtc',
    'sharedId',
    'mayBeCopy',
  ]);
  return {
    key: required(readName(key), row, 'key'),
    zoneless: readScalar(z.boolean(), zoneless) ?? false,
    atInUtc: readTime(atInUtc),
    sharedId: readScalar(z.boolean(), sharedId) ?? false,
    mayBeCopy: readScalar(z.boolean(), mayBeCopy) ?? false,
  };
}

/** Adds what the event's framework or envelope says, wherever the report is silent. */
function completeReport(report: Report, credentials: string[]): Report {
  const { event, failure: stated } = report;
  const { type, time, headers, failure } = readMessage({ ...event, origin: null, failure: stated });
  const message = stated.message ?? (failure.message && fitMessage(failure.message, credentials));
  return {
    ...report,
    event: { ...event, type, time, headers },
    failure: { ...failure, message },
    ...(!report.row && !isDatedAlike(stated, failure) && { mayBeLater: true }),
  };
}

/** Only one that is `imported` may say which row it came from. */
export function readReport(report: RequestValue, { imported } = { imported: false }): Report {
  const { destination, event, failure, row } = report.fields([
    'destination',
    'event',
    'failure',
    ...(imported ? (['row'] as const) : []),
  ]);
  const credentials: string[] = [];
  const stated = {
    destination: required(readScalar(slugSchema, destination), report, 'destination'),
    event: readEvent(required(given(event), report, 'event'), credentials),
    failure: readFailure(given(failure), credentials),
    ...(row && { row: readRow(row) }),
  };
  return completeReport(stated, credentials);
}

/** Reads one report or an array of them. The first mistake refuses the whole request. */
export function parseReports(requestBytes: Uint8Array, how?: { imported: boolean }): Report[] {
  const request = readRequest(requestBytes);
  if (request.kind === 'object') return [readReport(request, how)];
  if (request.kind !== 'array') throw request.invalid('Must be a report or an array of reports');
  const reports = request.items(MAX_REPORTS_PER_CALL);
  if (reports.length > MAX_REPORTS_PER_CALL) {
    throw tooLarge('request', 'Over the limit of 1,000 reports in a call');
  }
  return reports.map((report) => readReport(report, how));
}
