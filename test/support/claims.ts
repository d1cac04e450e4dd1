import { expect } from 'vitest';
import { claimDeliveries } from '@/server/services/deliveries/claim';
import type { Incident } from './incident';

/** A claim's result, as if the receiver had replied. */
export const answered = ({ id, token }, status = 200, retryAfterMs = null) => ({
  id,
  token,
  result: { kind: 'replied', status, excerpt: '', retryAfterMs, durationMs: 1 },
});

export const succeeded = (claim) => answered(claim);

/** Starts a replay with no rate, and takes its turns until one may be repeated. */
export async function startCruising(t: Incident) {
  await t.configure({ concurrency: 10 });
  const batch = await t.desk.submit('replay', { ids: await t.desk.reportMany(60) });
  let turn = await claimDeliveries(t.nixie.ctx, t.slug);
  while (!turn.repeatable && turn.claims.length > 0)
    turn = await claimDeliveries(t.nixie.ctx, t.slug, turn.claims.map(succeeded));
  expect(turn.repeatable).toBeDefined();
  return { batch, ...turn };
}
