import { and, eq, max, sql } from 'drizzle-orm';
import { deliveries } from '@/db/schema';
import { readContents } from '@/server/connectors/webhooks/envelope';
import { requireEndpoint } from '@/server/services/ingest/webhooks/receive';
import { storeArrival } from '@/server/services/ingest/webhooks/store';
import { sampleWaiting } from '@/server/services/insight/overview/waiting';
import type { Context } from '@/server/services/platform/context';
import { claimDeliveries } from '@/server/services/sending/deliveries/claim';
import { performClaim } from '@/server/services/sending/deliveries/perform';
import { settleDeliveries } from '@/server/services/sending/deliveries/settle';
import { createSampler, MINUTE } from './sampler';
import { makeEvent, SAMPLE_ENDPOINT } from './webhooks';

const DESTINATION = 'checkout';

/** Minutes ago: every half hour for a day, and more often in the last hour. */
const MOMENTS = [
  ...Array.from({ length: 45 }, (_, n) => 1410 - n * 30),
  ...Array.from({ length: 12 }, (_, n) => 58 - n * 5),
];

/** For how many rounds of sending Checkout was down, by minutes ago. The longest outlast the retries. */
const ROUNDS_DOWN: Record<number, number> = {
  1080: 1,
  570: 2,
  540: 8,
  510: 8,
  480: 4,
  180: 2,
  23: 1,
};

/**
 * Lets `play` set the store's clock back. Inside the seed's transaction nobody else sees that, and a
 * failure undoes it with the rest.
 */
export async function inThePast(
  { db }: Context,
  play: (setClock: (atMs: number) => Promise<unknown>) => Promise<void>,
): Promise<void> {
  const [clock] = await db.execute<{ source: string }>(
    sql`select pg_get_functiondef('nixie_now'::regproc) as source`,
  );
  await db.execute(sql`
    create or replace function nixie_now() returns timestamptz language sql volatile as $$
      select date_trunc('milliseconds', clock_timestamp() - current_setting('nixie.lag')::interval) $$`);
  await play((atMs) =>
    db.execute(sql`select set_config('nixie.lag', ${`${Date.now() - atMs} ms`}, true)`),
  );
  await db.execute(sql.raw(clock?.source ?? ''));
}

async function receive(ctx: Context, bodies: Buffer[]): Promise<void> {
  const endpoint = await requireEndpoint(ctx, SAMPLE_ENDPOINT);
  const events = bodies.flatMap((body) => {
    const headers: [string, string][] = [['content-type', 'application/json']];
    const contents = readContents(endpoint, {
      headers,
      accessToken: undefined,
      body,
      payload: body,
    });
    return 'events' in contents ? contents.events : [];
  });
  const secretId = endpoint.secrets[0]?.id ?? '';
  await storeArrival(ctx, { endpoint, events, secretId, sizeBytes: 0, retryHeaders: [] });
}

/** One pass of the worker. Gives the time by which all retries are due, if any is left. */
async function sendRound(ctx: Context): Promise<Date | null> {
  const { claims } = await claimDeliveries(ctx, DESTINATION);
  const sent = await Promise.all(
    claims.map(async (claim) => ({ ...claim, result: await performClaim(ctx, claim) })),
  );
  await settleDeliveries(ctx, DESTINATION, sent);
  const [retries] = await ctx.db
    .select({ dueAt: max(deliveries.dueAt) })
    .from(deliveries)
    .where(and(eq(deliveries.destination, DESTINATION), eq(deliveries.state, 'retrying')));
  return retries?.dueAt ?? null;
}

/** A day of webhooks, each really stored and sent to the receiver, so that the Overview has a past. */
export async function playLiveHistory(ctx: Context, receiverUrl: string): Promise<void> {
  const nowMs = Date.now();
  const sample = createSampler('live', nowMs);
  let isBroken = false;
  async function setBroken(broken: boolean): Promise<void> {
    if (broken === isBroken) return;
    isBroken = broken;
    const request = { method: 'PUT', body: JSON.stringify({ broken }) };
    await (await fetch(`${receiverUrl}/services/${DESTINATION}`, request)).arrayBuffer();
  }

  await inThePast(ctx, async (setClock) => {
    for (const minutesAgo of MOMENTS) {
      const atMs = nowMs - minutesAgo * MINUTE;
      const busyness = minutesAgo < 60 ? 1 : 7 + Math.round(4 * Math.sin(minutesAgo / 230));
      const count = busyness + sample.int(0, 2);
      await setClock(atMs);
      await receive(
        ctx,
        Array.from({ length: count }, () => makeEvent(sample.int(1, 999), atMs)),
      );
      for (let roundsDown = ROUNDS_DOWN[minutesAgo] ?? 0; ; roundsDown -= 1) {
        await setBroken(roundsDown > 0);
        const dueAt = await sendRound(ctx);
        if (!dueAt) break;
        await setClock(dueAt.getTime() + 1);
        await sampleWaiting(ctx);
      }
    }
  });
}
