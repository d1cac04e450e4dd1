import { deadLetters, type DeadLetterRow } from '@/db/schema';
import type { DeadLetter } from '@/domain/events/replies';
import { toIso } from '../../platform/clock';
import { groupTitle } from '../group-title';
import { isCorrected } from './corrected';
import { isOverdue } from './overdue';

/** Selects what `toDeadLetter` takes, once `groups` is joined. */
export const listedColumns = {
  item: deadLetters,
  cause: groupTitle,
  overdue: isOverdue(),
  corrected: isCorrected,
};

export interface Listed {
  item: DeadLetterRow;
  cause: string;
  overdue: boolean;
  corrected: boolean;
}

export function toDeadLetter({ item, cause, overdue, corrected }: Listed): DeadLetter {
  const { state, resolution, category, status, destination, owner, sensitivity } = item;
  return {
    id: String(item.id),
    state,
    resolution,
    category,
    cause,
    groupId: String(item.groupId),
    status,
    destination,
    owner,
    sensitivity,
    event: {
      source: item.source,
      id: item.eventId,
      type: item.eventType,
      time: toIso(item.eventTime),
      orderingKey: item.orderingKey,
    },
    firstAttemptAt: item.firstAttemptAt.toISOString(),
    lastAttemptAt: item.lastAttemptAt.toISOString(),
    attemptCount: item.attemptCount,
    corrected,
    revision: item.revision,
    batchId: item.batchId?.toString() ?? null,
    conflict: item.conflict,
    hasUnknownOutcome: item.hasUnknownOutcome,
    overdue,
    bodyGone: item.bodyGone,
    legalHold: item.legalHold,
  };
}
