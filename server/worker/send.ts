import { setTimeout as delay } from 'node:timers/promises';
import { perContext, type Context } from '@/server/services/context';
import { claimDeliveries, type Claim } from '@/server/services/deliveries/claim';
import { performClaim } from '@/server/services/deliveries/perform';
import { settleDeliveries, type Sent } from '@/server/services/deliveries/settle';
import { describeFault } from '@/server/services/fault';
import { createBell } from './bell';
import type { Runner } from './dispatch';
import { FAULT_WAIT_MS } from './loop';

/** How often to look when only a retry's timer or another process can change anything. */
const POLL_MS = 200;
/** At high rates a claim takes several at once, instead of running for each. */
const SHORTEST_TICK_MS = 20;
/** While pace is the limit, successes wait this long to be written together. */
const SETTLE_EVERY_MS = 150;

const sending = perContext(() => ({ endsAt: 0 }));

/** By when every send that this process has begun must have ended. */
export function timeLeftToSendMs(ctx: Context): number {
  return Math.max(0, sending(ctx).endsAt - performance.now());
}

function isPlainSuccess({ result }: Sent): boolean {
  return result.kind === 'accepted' || (result.kind === 'replied' && result.status < 300);
}

/**
 * Claims, sends and settles for one destination. No transaction is open during a send. After `signal`
 * it claims no more, and ends once all its sends are settled.
 */
export function startSender(ctx: Context, slug: string, signal: AbortSignal): Runner {
  const bell = createBell();
  const unsettled: Sent[] = [];
  let inFlight = 0;
  let isPaced = false;
  let settledAt = 0;

  async function send(claim: Claim): Promise<void> {
    inFlight += 1;
    // A probe may come before the send, and each has the whole timeout.
    const endsAt = performance.now() + 2 * claim.destination.timeoutMs;
    sending(ctx).endsAt = Math.max(sending(ctx).endsAt, endsAt);
    // A crash from here until the settle leaves a claim, which expires as an unknown outcome.
    const sent = { id: claim.id, token: claim.token, result: await performClaim(ctx, claim) };
    inFlight -= 1;
    unsettled.push(sent);
    if (!isPaced || !isPlainSuccess(sent)) bell.ring();
  }

  /** A failure is written before the next claim, since it may call for a hold or a pause. */
  async function settleIfDue(): Promise<void> {
    const mayWait =
      isPaced && unsettled.every(isPlainSuccess) && performance.now() - settledAt < SETTLE_EVERY_MS;
    if (unsettled.length === 0 || mayWait) return;
    const sent = [...unsettled];
    await settleDeliveries(ctx, slug, sent);
    // Dropped only now: when the write fails, the write is repeated and not the send.
    unsettled.splice(0, sent.length);
    settledAt = performance.now();
  }

  /** False when there is no more to do. */
  async function pass(): Promise<boolean> {
    await settleIfDue();
    if (!unsettled.every(isPlainSuccess)) return true;
    const startedAt = performance.now();
    const { claims, pacedForMs, active } = signal.aborted
      ? { claims: [], pacedForMs: null, active: false }
      : await claimDeliveries(ctx, slug);
    isPaced = pacedForMs !== null;
    for (const claim of claims) void send(claim);

    if (!active && inFlight === 0 && unsettled.length === 0) return false;
    if (!isPaced && unsettled.length > 0) return true;
    const waitMs = Math.min(POLL_MS, Math.max(SHORTEST_TICK_MS, pacedForMs ?? POLL_MS));
    await bell.wait(Math.max(0, waitMs - (performance.now() - startedAt)));
    return true;
  }

  async function run(): Promise<void> {
    for (;;) {
      try {
        if (!(await pass())) return;
      } catch (error) {
        ctx.log.error({ destination: slug, fault: describeFault(error) }, 'Sending failed');
        // What could not be written is rescued by whichever process runs next.
        if (signal.aborted && inFlight === 0) return;
        await delay(FAULT_WAIT_MS);
      }
    }
  }

  return { wake: bell.ring, done: run() };
}
