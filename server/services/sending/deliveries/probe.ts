import type { DestinationRow } from '@/db/schema';
import { fillProbeUrl, probeReplySchema } from '@/domain/batches/confirmation';
import type { Category } from '@/domain/causes/category';
import { classifyStatus } from '@/domain/destinations/classify';
import { removeCredentials } from '@/domain/masking/text';
import { isSameOrigin } from '@/domain/setup/destination';
import type { Outgoing, ProbeResult } from '@/server/connectors/connector';
import { webhookIdOf } from '@/server/connectors/http/request-headers';
import type { Reachable } from '../../destinations/brokers/connection';
import { inquireOfBroker } from '../../destinations/brokers/send';
import type { Context } from '../../platform/context';

/** Short enough for a probe and then a send to fit within one claim. */
export const PROBE_TIMEOUT_MS = 5000;

function readReply(text: string): ReturnType<typeof probeReplySchema.parse> | null {
  try {
    return probeReplySchema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

/** Asking changes nothing, so a lost answer is only a passing fault; and the event is not at fault. */
function categoryOfProbe(category: ReturnType<typeof classifyStatus>): Category {
  if (category === 'outcome_unknown') return 'downstream_unavailable';
  const isKept =
    category === 'downstream_unavailable' ||
    category === 'rate_limited' ||
    category === 'authentication';
  return isKept ? category : 'configuration';
}

interface Asking {
  destination: DestinationRow;
  broker: Reachable | null;
  /** When the send that is to be confirmed began. Null before a send. */
  sentAt: Date | null;
}

/** Asks a destination's status URL, or its broker, what became of an event. Null when it cannot. */
export async function probe(
  ctx: Context,
  { destination: { completion, probeUrl }, broker, sentAt }: Asking,
  subject: Pick<Outgoing, 'destination' | 'event' | 'revision' | 'headers'>,
): Promise<ProbeResult | null> {
  if (completion !== 'probe') return null;
  const { event } = subject;
  const timeoutMs = Math.min(subject.destination.timeoutMs, PROBE_TIMEOUT_MS);
  const destination = { ...subject.destination, timeoutMs };
  if (broker) return inquireOfBroker(ctx, broker, { ...subject, destination }, sentAt);
  if (probeUrl === null) return null;
  const url = fillProbeUrl(probeUrl, {
    source: event.source,
    id: event.id,
    webhookId: webhookIdOf(subject),
  });
  if (url === null) {
    const message = 'The status probe failed: this event’s id or source cannot be part of a path';
    return {
      kind: 'unanswered',
      category: 'configuration',
      message,
      retryAfterMs: null,
      durationMs: 0,
    };
  }
  const result = await ctx.http.ask({
    ...destination,
    url,
    // Credentials were given for the destination's own origin.
    secrets: isSameOrigin(url, destination.url)
      ? destination.secrets
      : { headers: {}, signing: null },
  });

  const { durationMs } = result;
  const unanswered = (category: ReturnType<typeof classifyStatus>, why: string): ProbeResult => ({
    kind: 'unanswered',
    category: categoryOfProbe(category),
    message: `The status probe failed: ${removeCredentials(why)}`,
    retryAfterMs: result.kind === 'replied' ? result.retryAfterMs : null,
    durationMs,
  });
  if (result.kind === 'failed') return unanswered(result.category, result.message);
  if (result.status === 404) return { kind: 'absent', durationMs };
  const meaning = classifyStatus(result.status, { idempotent: true, statusMap: {} });
  if (meaning !== 'success') return unanswered(meaning, `${result.status} ${result.excerpt}`);
  const reply = readReply(result.excerpt);
  if (!reply)
    return unanswered(
      'configuration',
      'its reply is not JSON with an outcome of processed, failed or pending',
    );
  const { outcome } = reply;
  return outcome === 'pending'
    ? { kind: outcome, durationMs }
    : { kind: 'finding', finding: { ...reply, outcome }, durationMs };
}
