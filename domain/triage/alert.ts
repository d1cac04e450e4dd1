import { z } from 'zod';
import { pageShape, slugSchema } from '../common/input';

export const ALERT_KINDS = [
  'group.opened',
  'group.overdue',
  'approval.requested',
  'approval.decided',
  'batch.paused',
  'batch.finished',
  'collector.silent',
  'collector.incomplete',
  'destination.failing',
  'rule.stopped',
  'rule.requested',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export const ALERT_KIND_LABEL: Record<AlertKind, string> = {
  'group.opened': 'New or returning group',
  'group.overdue': 'Overdue items',
  'approval.requested': 'Approval waiting',
  'approval.decided': 'Approval decided',
  'batch.paused': 'Batch paused',
  'batch.finished': 'Batch finished',
  'collector.silent': 'Silent collector',
  'collector.incomplete': 'Incomplete collector',
  'destination.failing': 'Failing destination',
  'rule.stopped': 'Rule turned itself off',
  'rule.requested': 'Rule waiting for approval',
};

const MINUTE_MS = 60_000;

/** Live deliveries that have failed for this long, with no success between, are an outage. */
export const OUTAGE_AFTER_MS = MINUTE_MS;

/** How the causes of one kind, at one destination or collector, become few alerts. */
export interface AlertTiming {
  /** The first cause waits this long for others. */
  gatherMs: number;
  /** After an alert, further causes wait this long, and then go as one follow-up. */
  quietMs: number;
  quietAfterFollowUpMs: number;
}

const INCIDENT = {
  gatherMs: 10_000,
  quietMs: 15 * MINUTE_MS,
  quietAfterFollowUpMs: 60 * MINUTE_MS,
};
const OUTAGE = { ...INCIDENT, quietMs: MINUTE_MS, quietAfterFollowUpMs: MINUTE_MS };
const STANDING = { gatherMs: 0, quietMs: 60 * MINUTE_MS, quietAfterFollowUpMs: 60 * MINUTE_MS };
const DECISION = { gatherMs: 0, quietMs: MINUTE_MS, quietAfterFollowUpMs: MINUTE_MS };

export const ALERT_TIMING: Record<AlertKind, AlertTiming> = {
  'group.opened': INCIDENT,
  'group.overdue': STANDING,
  'approval.requested': DECISION,
  'approval.decided': DECISION,
  'batch.paused': DECISION,
  'batch.finished': DECISION,
  'collector.silent': STANDING,
  'collector.incomplete': STANDING,
  'destination.failing': OUTAGE,
  'rule.stopped': DECISION,
  'rule.requested': DECISION,
};

export const ALERT_STATES = ['waiting', 'sent', 'failed', 'cancelled'] as const;
export type AlertState = (typeof ALERT_STATES)[number];

export const listAlertsSchema = z.strictObject({
  ...pageShape,
  channel: slugSchema.optional(),
  state: z.enum(ALERT_STATES).optional(),
});
