import { formatNumber } from '../common/format';
import { BROKER_KINDS, type CollectorKind } from './registry';
import type { Unseen } from './replies';

/** Failures that were removed from their source before they could be read. */
export interface Missed {
  count: number;
  /** False when there may have been more. */
  isExact: boolean;
}

/** A standing reason why some of a source's failures are not collected. It names no address or table. */
export interface BlindSpot {
  text: string;
  count: number | null;
}

export interface UnseenFacts {
  kind: CollectorKind;
  missedCount: number;
  hasMissedMore: boolean;
  notice: string | null;
  noticeCount: number | null;
  acknowledgedNotice: string | null;
}

function describeMissed({ kind, missedCount: count, hasMissedMore }: UnseenFacts): Unseen | null {
  if (count === 0 && !hasMissedMore) return null;
  const text = BROKER_KINDS[kind].describeMissed?.(count, hasMissedMore);
  if (text) return { count: count || null, text };
  const jobs = count === 1 ? 'failed job was' : 'failed jobs were';
  const counted = `${hasMissedMore ? 'At least ' : ''}${formatNumber(count)} ${jobs}`;
  const subject = count === 0 ? 'Some failed jobs may have been' : counted;
  return {
    count: count || null,
    text: `${subject} removed from Redis before Nixie could read ${count === 1 ? 'it' : 'them'}. Check the queue’s removeOnFail.`,
  };
}

/** Null when there is nothing, or an admin has acknowledged all of it. */
export function describeUnseen(facts: UnseenFacts): Unseen | null {
  const { notice, noticeCount, acknowledgedNotice } = facts;
  const missed = describeMissed(facts);
  if (notice === null || notice === acknowledgedNotice) return missed;
  if (!missed) return { count: noticeCount, text: notice };
  // One acknowledgement accepts both, so it must have been shown both.
  return {
    count: (noticeCount ?? 0) + (missed.count ?? 0) || null,
    text: `${notice} ${missed.text}`,
  };
}
