import { z } from 'zod';
import { pageShape, slugSchema } from '../common/input';

export const ALERT_KINDS = [
  'group.opened',
  'group.recovered',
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
  'incident.closed',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

/** Their subjects are groups. */
export const GROUP_KINDS = ['group.opened', 'group.overdue'] as const;

/** Each tells of a state that will end, and so opens an incident. */
export const INCIDENT_KINDS = [
  ...GROUP_KINDS,
  'approval.requested',
  'batch.paused',
  'collector.silent',
  'collector.incomplete',
  'destination.failing',
  'rule.stopped',
] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

/** Every incident ends with one of these. */
export const ENDING_KINDS = ['group.recovered', 'incident.closed'] as const;
export type EndingKind = (typeof ENDING_KINDS)[number];

/** The kinds that are gathered from causes. */
export type RaisedKind = Exclude<AlertKind, EndingKind>;

export function isGroupKind(kind: string): boolean {
  return GROUP_KINDS.some((one) => one === kind);
}

export function isIncidentKind(kind: string): kind is IncidentKind {
  return INCIDENT_KINDS.some((one) => one === kind);
}

export function isEndingKind(kind: string): kind is EndingKind {
  return ENDING_KINDS.some((one) => one === kind);
}

export const ALERT_KIND_LABEL: Record<AlertKind, string> = {
  'group.opened': 'New or returning group',
  'group.recovered': 'Recovered group',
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
  'incident.closed': 'End of any other incident',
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

export const ALERT_TIMING: Record<RaisedKind, AlertTiming> = {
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
