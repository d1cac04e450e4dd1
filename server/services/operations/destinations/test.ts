import { randomUUID } from 'node:crypto';
import { eq } from 'drizzle-orm';
import { destinations, type DestinationRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { classifyStatus } from '@/domain/destinations/classify';
import { testDestinationSchema } from '@/domain/setup/destination-input';
import type { TestResult } from '@/domain/setup/destination-replies';
import type { HttpResult } from '@/server/connectors/connector';
import { recordAudit } from '../../audit/record';
import { auditSubject } from '../../destinations/audit-subject';
import { checkQueue, loadBrokerOf } from '../../destinations/brokers/send';
import { routeTo } from '../../destinations/secrets';
import { parseSlug } from '../../destinations/slug';
import type { Context } from '../../platform/context';

const EVENT_TYPE = 'nixie.test';

function judge(sent: HttpResult, destination: DestinationRow): Omit<TestResult, 'eventId'> {
  const { durationMs } = sent;
  if (sent.kind === 'failed') {
    return { ok: false, status: null, durationMs, category: sent.category, message: sent.message };
  }
  const meaning = classifyStatus(sent.status, destination);
  const ok = meaning === 'success' || meaning === 'already_processed';
  const category = ok ? null : meaning;
  return { ok, status: sent.status, durationMs, category, message: sent.excerpt };
}

async function sendTest(
  ctx: Context,
  destination: DestinationRow,
  url: string,
): Promise<TestResult> {
  const { target, unusable } = routeTo(ctx, destination, url);
  if (unusable) {
    const category = 'authentication';
    return { ok: false, status: null, durationMs: 0, category, message: unusable, eventId: null };
  }
  const eventId = `test_${randomUUID()}`;
  const message = 'A test from Nixie. There is nothing to process.';

  const sent = await ctx.http.send({
    destination: target,
    event: { source: 'nixie', id: eventId, type: EVENT_TYPE },
    revision: 0,
    headers: [['nixie-test', 'true']],
    body: Buffer.from(JSON.stringify({ id: eventId, type: EVENT_TYPE, test: true, message })),
  });

  return { ...judge(sent, destination), eventId };
}

/** Null for HTTP. A queue's consumers expect no test message, so it is only looked for. */
async function reachQueue(ctx: Context, destination: DestinationRow): Promise<TestResult | null> {
  const { queue, timeoutMs } = destination;
  const broker = await loadBrokerOf(ctx.db, destination);
  if (broker === null || queue === null) return null;
  const startedAt = performance.now();
  const failure = await checkQueue(ctx, broker, { queue, timeoutMs });
  const durationMs = Math.round(performance.now() - startedAt);
  const outcome = failure ?? { category: null, message: 'The queue is there. Nothing was sent.' };
  return { ok: failure === null, status: null, durationMs, ...outcome, eventId: null };
}

/** Sends one marked event, even while paused: a repair should be provable before replays go on. */
export async function testDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<TestResult> {
  requireAbilityAnywhere(actor, 'configure');
  parseInput(testDestinationSchema, input);
  const [destination] = await ctx.db
    .select()
    .from(destinations)
    .where(eq(destinations.slug, parseSlug(slug)));
  if (!destination) throw new Problem('not_found', `There is no destination ${slug}.`);
  requireAbility(actor, 'configure', destination.team);
  const { url } = destination;
  if (destination.archivedAt !== null) throw new Problem('conflict', `${slug} is archived.`);
  if (url === null) throw new Problem('conflict', `${slug} has no address yet.`);

  const result = (await reachQueue(ctx, destination)) ?? (await sendTest(ctx, destination, url));
  // The reply's text is the receiver's, and may hold anything.
  const { message: _reply, ...details } = result;
  await ctx.db.transaction((tx) =>
    recordAudit(tx, actor, { ...auditSubject(destination), action: 'destination.tested', details }),
  );
  return result;
}
