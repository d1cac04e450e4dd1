import type { CollectorQueueRow, CollectorRow } from '@/db/schema';
import { judgeHealth } from '@/domain/brokers/collector';
import type { QueueStatus } from '@/domain/brokers/replies';
import { describeUnseen } from '@/domain/brokers/unseen';
import { removeCredentials } from '@/domain/masking/text';
import { later, toIso } from '../../platform/clock';

/** A broker's own words can name an address, so they are only for the collector's admins. */
export function toQueueStatus(
  collector: CollectorRow,
  row: CollectorQueueRow,
  { now, isAdmin }: { now: Date; isAdmin: boolean },
): QueueStatus {
  const { name, backlog, collectedCount, passedOver } = row;
  const isAcknowledged = collector.notice === collector.acknowledgedNotice;
  const unseen = describeUnseen({
    ...row,
    kind: collector.kind,
    acknowledgedNotice: isAcknowledged ? row.notice : null,
  });
  // Without a connection, nothing is written about any one queue.
  const lastError = collector.failureCount > 0 ? collector.lastError : row.lastError;
  const startedAt = later(collector.startedAt, row.takenAt);
  const contact = { ...row, pausedAt: collector.pausedAt, lastError, unseen, startedAt };
  const isRead = passedOver === null;
  return {
    name,
    health: isRead ? judgeHealth(contact, now) : 'passed_over',
    backlog: isRead ? backlog : null,
    collectedCount,
    lastContactAt: toIso(row.lastContactAt),
    lastMessageAt: toIso(row.lastMessageAt),
    lastError: isRead && isAdmin && lastError ? removeCredentials(lastError) : null,
    unseen: isRead ? unseen : null,
    passedOver: passedOver?.text ?? null,
  };
}
