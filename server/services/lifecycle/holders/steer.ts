import { sql } from 'drizzle-orm';
import { WAVE, type BatchRow } from '@/db/schema';
import { SYSTEM } from '@/domain/access/abilities';
import { judgeAttempts, lowestRate, stepRamp, trackRateLimit } from '@/domain/batches/pace';
import { CATEGORY_TEXT, type Category } from '@/domain/causes/category';
import type { Locked } from '../../destinations/lock';
import { updateBatch } from './batch-row';
import { finishIfDone } from './end';
import { markPaused } from './pause';

/** Whether any item of a batch has yet to be tried. */
async function hasUntried({ tx, destination }: Locked, { id }: BatchRow): Promise<boolean> {
  const [found] = await tx.execute(sql`
    select id from deliveries where destination = ${destination.slug} and batch_id = ${id} and state in ('ready', 'blocked')
    union all select batch_id from batch_jobs where batch_id = ${id} limit 1`);
  return found !== undefined;
}

async function isCanaryOut({ tx }: Locked, { id }: BatchRow): Promise<boolean> {
  const [found] = await tx.execute(sql`
    select dead_letter_id from batch_items
    where batch_id = ${id} and wave between ${WAVE.canary} and ${WAVE.canary} and event_at is not null
      and outcome in ('waiting', 'unconfirmed')
    order by wave desc, event_at desc limit 1`);
  return found !== undefined;
}

/** A pause protects items that have not been tried; with none left, the batch may as well finish. */
async function brake(locked: Locked, batch: BatchRow, why: string): Promise<void> {
  if (batch.status !== 'running') return;
  if (!(await hasUntried(locked, batch))) return;
  const limit = `${Math.round(batch.pace.pauseAboveFailureRate * 100)}%`;
  await markPaused(
    locked,
    batch,
    SYSTEM,
    `${why}, above the limit of ${limit}. Unsent items have used no attempts.`,
  );
}

/**
 * Sets a batch's rate by the attempts that have just ended, each given by its category (null for a
 * success), and pauses it when too many fail.
 */
export async function steerBatch(
  locked: Locked,
  batch: BatchRow,
  categories: (Category | null)[],
): Promise<void> {
  if (batch.stage === null) return;
  const { tx, destination, now } = locked;
  // A 429 asks for a lower rate, not for a stop.
  const judged = categories.filter((category) => category !== 'rate_limited');
  const failures = judged.filter((category) => category !== null);
  const rateLimited = judged.length < categories.length;
  const inCanary = batch.stage === 'canary';

  const step = stepRamp(
    batch.rampRate,
    lowestRate(batch.pace.ratePerSecond, destination.maxRatePerSecond),
    {
      sinceStepMs: now.getTime() - (batch.rampAt ?? now).getTime(),
      rateLimited,
      failed: failures.length > 0 || inCanary,
    },
  );
  const { recent, failed, tripped } = judgeAttempts(
    batch.recentAttempts,
    judged.map((category) => category !== null),
    batch.pace.pauseAboveFailureRate,
  );
  const ramp = step && {
    rampRate: step.rampRate,
    stage: inCanary ? batch.stage : step.stage,
    rampAt: now,
  };
  const succeeded = judged.length > failures.length;
  const rateLimitedAt = trackRateLimit(batch.rateLimitedAt, now, { rateLimited, succeeded });
  if (ramp || recent !== batch.recentAttempts || rateLimitedAt !== batch.rateLimitedAt)
    await updateBatch(tx, batch.id, { recentAttempts: recent, rateLimitedAt, ...ramp });

  const latest = failures.at(-1);
  if (tripped && latest) {
    await brake(
      locked,
      batch,
      `${failed} of the last ${recent.length} attempts failed (${CATEGORY_TEXT[latest].label.toLowerCase()})`,
    );
  }
}

/** Given a batch as it is after some items have ended: finishes it, or judges its canary once that is all in. */
export async function advanceBatch(locked: Locked, batch: BatchRow): Promise<void> {
  if ((await finishIfDone(locked, batch)) || batch.stage !== 'canary') return;
  if (await isCanaryOut(locked, batch)) return;

  await updateBatch(locked.tx, batch.id, {
    stage: batch.rampRate === null ? 'steady' : 'ramp',
    rampAt: locked.now,
  });
  const failed = batch.failed + batch.unknown;
  const sent = failed + batch.accepted + batch.confirmed;
  if (failed > sent * batch.pace.pauseAboveFailureRate)
    await brake(locked, batch, `${failed} of ${sent} in the canary failed`);
}
