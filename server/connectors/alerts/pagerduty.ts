import { isEndingKind } from '@/domain/triage/alert';
import type { AlertMessage } from '@/domain/triage/replies';

const MAX_SUMMARY_LENGTH = 1024;

/** PagerDuty can set an incident's urgency by it. Any other kind is a warning. */
const SEVERITIES: Partial<Record<AlertMessage['kind'], string>> = {
  'group.opened': 'error',
  'collector.silent': 'error',
  'destination.failing': 'error',
  test: 'info',
};

/** An event of the Events API v2. */
export function toPagerDutyEvent(message: AlertMessage, routingKey: string): object {
  const { kind, team, title, lines, url, createdAt, incidentKey } = message;
  const keys = { routing_key: routingKey, dedup_key: incidentKey };
  if (isEndingKind(kind)) return { ...keys, event_action: 'resolve' };
  return {
    ...keys,
    event_action: 'trigger',
    payload: {
      summary: title.slice(0, MAX_SUMMARY_LENGTH),
      source: new URL(url).host,
      severity: SEVERITIES[kind] ?? 'warning',
      timestamp: createdAt,
      class: kind,
      ...(team !== null && { group: team }),
      custom_details: { details: lines.join('\n') },
    },
    client: 'Nixie',
    client_url: url,
    links: [{ href: url, text: 'Open in Nixie' }],
  };
}
