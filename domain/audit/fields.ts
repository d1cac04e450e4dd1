import type { Json } from '../common/json-value';

/** What each setting of a destination, team or person is called in a sentence. */
const FIELD_WORDS = new Map([
  ['url', 'address'],
  ['maxRatePerSecond', 'rate cap'],
  ['timeoutMs', 'timeout'],
  ['retry', 'retry policy'],
  ['statusMap', 'status meanings'],
  ['idempotent', 'idempotency'],
  ['completion', 'meaning of success'],
  ['correctionKeepsWebhookId', 'webhook-id of corrections'],
  ['maskPaths', 'masked paths'],
  ['visiblePaths', 'visible paths'],
  ['approvalThreshold', 'approval threshold'],
  ['approvalsRequired', 'number of approvals'],
  ['credentialNames', 'credentials'],
  ['headerNames', 'secret headers'],
  ['signingScheme', 'signing scheme'],
  ['schema', 'contract'],
  ['bodyFormat', 'body format'],
  ['idFrom', 'place of the id'],
  ['typeFrom', 'place of the type'],
  ['toleranceMs', 'timestamp tolerance'],
  ['maxWaiting', 'bound on waiting deliveries'],
  ['ownerRules', 'owner rules'],
  ['responseTimeMs', 'response time'],
  ['from', 'sender'],
  ['to', 'recipients'],
  ['routingKey', 'routing key'],
  ['retentionDays', 'days of retention'],
  ['q', 'query'],
  ['afterMs', 'delay'],
  ['maxPerItem', 'tries for each item'],
  ['maxPerDay', 'bound for a day'],
  ['patch', 'correction'],
  ['runbookUrl', 'runbook link'],
  ['ticketUrl', 'ticket link'],
  ['disabled', 'access'],
  ['signing.secret', 'signing secret'],
]);

export function nameAuditField(field: string): string {
  return (
    FIELD_WORDS.get(field) ??
    field.replace(/^headers\.(.*)$/, '$1 header').replace(/^schemas\.(.*)$/s, '$1 contract')
  );
}

/** Records outlive the code that wrote them, so details are read without trusting their shape. */
export function fieldsOf(value: Json | undefined): Record<string, Json> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : {};
}
