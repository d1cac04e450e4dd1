import type { ChannelTarget } from '@/domain/setup/channel-target';
import type { AlertMessage } from '@/domain/triage/replies';
import type { Connector, HttpResult } from '../connector';
import { ALERT_TIMEOUT_MS, type AlertOutcome } from './outcome';
import { toPagerDutyEvent } from './pagerduty';
import { toSlackMessage } from './slack';
import { toTeamsMessage } from './teams';

type PostTarget = Exclude<ChannelTarget, { kind: 'email' }>;

const REFUSES_THE_MESSAGE = [400, 413, 422];
/** PagerDuty asks for a long wait after a 429, and names none. */
const PAGERDUTY_THROTTLED_MS = 60_000;

/** The envelope that Standard Webhooks recommends. */
function toWebhookBody({ kind, createdAt, ...data }: AlertMessage): object {
  return { type: kind, timestamp: createdAt, data };
}

function toBody(target: PostTarget, message: AlertMessage): object {
  switch (target.kind) {
    case 'slack':
      return toSlackMessage(message);
    case 'teams':
      return toTeamsMessage(message);
    case 'pagerduty':
      return toPagerDutyEvent(message, target.routingKey);
    case 'webhook':
      return toWebhookBody(message);
  }
}

/** Slack's `no_service`, or a workflow's `WorkflowTriggerIsNotEnabled`. */
const REPLY_CODE = /^[a-z_]{1,40}$|(?<="code": ?")[A-Za-z]{1,60}(?=")/;

/** A reply may repeat the secret address or key, so only a bare code is kept. */
function describeReply(status: number, reply: string, target: PostTarget): string {
  if (status < 400) return `Answered ${status}. Redirects are not followed`;
  if (target.kind === 'pagerduty')
    return status === 400 ? 'Answered 400. Check the routing key' : `Answered ${status}`;
  const [code] = REPLY_CODE.exec(reply) ?? [];
  return code && !target.url.includes(code) ? `Answered ${status} (${code})` : `Answered ${status}`;
}

/** Posts as a destination's events are posted, and so under the same rules for addresses. */
export async function postAlert(
  http: Connector<HttpResult>,
  target: PostTarget,
  message: AlertMessage,
): Promise<AlertOutcome> {
  const signing =
    target.kind === 'webhook' ? { scheme: 'standard' as const, secret: target.secret } : null;
  const sent = await http.send({
    destination: {
      slug: 'alerts',
      url: target.url,
      timeoutMs: ALERT_TIMEOUT_MS,
      secrets: { headers: {}, signing },
      correctionKeepsWebhookId: true,
    },
    event: { source: 'nixie', id: message.id, type: message.kind, webhookId: message.id },
    revision: 0,
    headers: [['content-type', 'application/json']],
    body: Buffer.from(JSON.stringify(toBody(target, message))),
  });

  if (sent.kind === 'failed')
    return { ok: false, error: sent.message, final: false, retryAfterMs: null };
  if (sent.status < 300) return { ok: true };
  const isThrottled = target.kind === 'pagerduty' && sent.status === 429;
  return {
    ok: false,
    error: describeReply(sent.status, sent.excerpt, target),
    final: REFUSES_THE_MESSAGE.includes(sent.status),
    retryAfterMs: sent.retryAfterMs ?? (isThrottled ? PAGERDUTY_THROTTLED_MS : null),
  };
}
