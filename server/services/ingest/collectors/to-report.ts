import { randomUUID } from 'node:crypto';
import type { CollectorRow } from '@/db/schema';
import { isStorable, toStorable } from '@/domain/common/input';
import { MAX_BODY_BYTES, MAX_REFERENCE_BYTES } from '@/domain/common/limits';
import { fitMessage, type Report } from '@/domain/events/report';
import { listCredentials, withhold } from '@/domain/masking/withhold';
import type { Collected } from '@/server/connectors/broker';
import type { Reference } from '../../lifecycle/items/reference';
import { sha256 } from '../../platform/hash';

const LAST_INSTANT_MS = Date.UTC(9999, 11, 31);
const MAX_ATTEMPTS = 1_000_000;
const KEPT_LENGTH = 200;
const BODY_LEFT_OUT = 'Its body is over the limit of 25 MiB, and was not copied.';

export function isOverLimit({ body }: Collected): boolean {
  return body !== null && body.length > MAX_BODY_BYTES;
}

/** A name that cannot be stored gains a digest of the whole, so that two never become one. */
function fitName(name: string): string {
  if (isStorable(name) && Buffer.byteLength(name) <= MAX_REFERENCE_BYTES) return name;
  const digest = sha256(JSON.stringify(name)).toString('hex').slice(0, 32);
  return `${toStorable(name, KEPT_LENGTH)}~${digest}`;
}

export function fitReference({ source, id }: Reference): Reference {
  return { source: fitName(source), id: fitName(id) };
}

/** With no id, nothing says that two messages are one, so each gets its own. */
export function ownReference(
  collector: Pick<CollectorRow, 'slug'>,
  { source, id }: Collected,
): Reference {
  return fitReference({ source: source || collector.slug, id: id || randomUUID() });
}

function fitTime(time: Date | null): Date | null {
  return time && time.getTime() >= 0 && time.getTime() <= LAST_INSTANT_MS ? time : null;
}

function fitWhole(value: number | null, least: number, most: number): number | null {
  return value !== null && Number.isInteger(value) && value >= least && value <= most
    ? value
    : null;
}

function fitFailure(message: Collected): Report['failure'] {
  const { failure } = message;
  const words = [isOverLimit(message) && BODY_LEFT_OUT, failure.message].filter(Boolean).join('\n');
  const firstAttemptAt = fitTime(failure.firstAttemptAt);
  const lastAttemptAt = fitTime(failure.lastAttemptAt);
  const isBackwards = firstAttemptAt && lastAttemptAt && firstAttemptAt > lastAttemptAt;
  return {
    category: failure.category,
    status: fitWhole(failure.status, 100, 599),
    message: fitMessage(words, listCredentials(message.headers)),
    attempts: fitWhole(failure.attempts, 0, MAX_ATTEMPTS),
    firstAttemptAt: isBackwards ? lastAttemptAt : firstAttemptAt,
    lastAttemptAt,
  };
}

/** Nothing in a message can stop it from being stored: there is nobody to refuse it to. */
export function toReport(message: Collected, destination: string, reference: Reference): Report {
  return {
    destination,
    stopReason: 'collected',
    event: {
      ...reference,
      type: message.type ? fitName(message.type) : null,
      time: fitTime(message.time),
      orderingKey: message.orderingKey ? fitName(message.orderingKey) : null,
      headers: withhold(message.headers).shown,
      body: isOverLimit(message) ? null : message.body,
    },
    failure: fitFailure(message),
  };
}

/**
 * A replay that has come back failed after it was sent, whatever a broker's coarse or distant clock
 * says. Undated, it reopens its item. The replay has already been counted as one of its tries.
 */
export function asFailedReplay(report: Report): Report {
  const attempts = Math.max(0, (report.failure.attempts ?? 1) - 1);
  const failure = { ...report.failure, attempts, firstAttemptAt: null, lastAttemptAt: null };
  return { ...report, failure };
}
