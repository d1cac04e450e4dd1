import { and, asc, eq, lte, sql } from 'drizzle-orm';
import { deliveries, events, type DeliveryRow } from '@/db/schema';
import type { Finding } from '@/domain/batches/confirmation';
import type { Header } from '@/domain/payloads/header';
import type { Outgoing } from '@/server/connectors/connector';
import { loadBrokerOf } from '../../destinations/brokers/send';
import { underLock, type Locked } from '../../destinations/lock';
import { retryAfterUntil } from '../../destinations/retry-after';
import { routeTo } from '../../destinations/secrets';
import { noteFinding, VERDICT_OF_FINDING } from '../../lifecycle/items/finding';
import { isAnyOf, updateRows } from '../../platform/bulk';
import { after } from '../../platform/clock';
import { signalWork, type Context } from '../../platform/context';
import { applyJudgements } from '../deliveries/apply';
import { findDestinationsDue } from '../deliveries/due';
import type { Judgement } from '../deliveries/judge';
import { probe, PROBE_TIMEOUT_MS } from '../deliveries/probe';
import { obeyRetryAfter } from '../deliveries/retry-after';
import { sentWebhookRevision } from '../webhook-identity';

const LEAST_GAP_MS = 1000;
const MOST_GAP_MS = 60_000;

/** The gaps grow with the wait so far, and one probe is kept for just before the deadline. */
function nextProbeAt({ sentAt, dueAt }: DeliveryRow, now: Date): Date {
  const waitedMs = now.getTime() - (sentAt ?? now).getTime();
  const untilLastMs = (dueAt ?? now).getTime() - PROBE_TIMEOUT_MS - now.getTime();
  return after(now, Math.max(LEAST_GAP_MS, Math.min(waitedMs / 2, MOST_GAP_MS, untilLastMs)));
}

interface Due {
  delivery: DeliveryRow;
  event: Outgoing['event'];
  /** They say which of the jobs with its id a BullMQ event is. */
  headers: Header[];
}

/** Moving each probe's time on is what stops another process from making the same one. */
async function takeDueProbes({ tx, destination, now }: Locked): Promise<Due[]> {
  const due = await tx
    .select({
      delivery: deliveries,
      headers: events.headers,
      event: {
        source: events.source,
        id: events.id,
        type: events.type,
        webhookId: events.webhookId,
        webhookRevision: sentWebhookRevision(
          sql`deliveries.dead_letter_id`,
          sql`deliveries.revision`,
        ),
      },
    })
    .from(deliveries)
    .innerJoin(events, eq(events.key, deliveries.eventKey))
    .where(and(eq(deliveries.destination, destination.slug), lte(deliveries.probeAt, now)))
    .orderBy(asc(deliveries.probeAt))
    .limit(destination.concurrency);
  const moved = due.map(({ delivery }) => ({
    id: delivery.id,
    probeAt: nextProbeAt(delivery, now),
  }));
  await updateRows(tx, deliveries, moved, { probeAt: 'timestamptz' });
  return due;
}

async function applyFindings(locked: Locked, findings: Map<number, Finding>): Promise<void> {
  // Only those still waiting: a confirmation or the deadline may have come first.
  const waiting = await locked.tx
    .select()
    .from(deliveries)
    .where(isAnyOf(deliveries.id, [...findings.keys()]));
  const judgements = waiting.flatMap((delivery): Judgement | [] => {
    const finding = findings.get(delivery.id);
    if (!finding) return [];
    return {
      delivery,
      attempt: noteFinding(delivery, locked.now, finding),
      next: { kind: 'end', verdict: VERDICT_OF_FINDING[finding.outcome] },
    };
  });
  await applyJudgements(locked, judgements);
}

/** Asks one destination about the events that it has accepted, `concurrency` at a time. True when it asked. */
export async function pollDestination(ctx: Context, slug: string): Promise<boolean> {
  const { destination, broker, due } = await underLock(ctx, slug, async (locked) => {
    const { tx } = locked;
    // A pause stops sends only: what was accepted before it must still be asked about.
    const isHeld = retryAfterUntil(locked.activity, locked.now) !== null;
    const broker = await loadBrokerOf(tx, locked.destination);
    return {
      destination: locked.destination,
      broker,
      due: isHeld ? [] : await takeDueProbes(locked),
    };
  });
  if (due.length === 0 || destination.url === null) return false;

  const { target, unusable } = routeTo(ctx, destination, destination.url);
  if (unusable) return false;
  const findings = new Map<number, Finding>();
  let holdMs = 0;
  await Promise.all(
    due.map(async ({ delivery, event, headers }) => {
      const answer = await probe(
        ctx,
        { destination, broker, sentAt: delivery.sentAt },
        {
          destination: target,
          event,
          revision: delivery.revision,
          headers: broker ? headers : [],
        },
      );
      if (answer?.kind === 'finding') findings.set(delivery.id, answer.finding);
      if (answer?.kind === 'unanswered') holdMs = Math.max(holdMs, answer.retryAfterMs ?? 0);
    }),
  );
  if (findings.size > 0 || holdMs > 0) {
    await underLock(ctx, slug, async (locked) => {
      await applyFindings(locked, findings);
      await obeyRetryAfter(locked, holdMs);
    });
    signalWork(ctx);
  }
  return true;
}

export function findDestinationsToPoll(ctx: Context): Promise<string[]> {
  return findDestinationsDue(ctx.db, deliveries.probeAt);
}
