import { optionalReasonSchema } from '@/domain/batch';
import { lowestRate, startRamp } from '@/domain/pace';
import { batchCommand } from './command';
import { stopBatch } from './end';
import { markPaused } from './pause';
import { auditBatch, updateBatch } from './row';

export const pauseBatch = batchCommand(
  'pause',
  optionalReasonSchema,
  ({ locked, batch, actor, input }) => markPaused(locked, batch, actor, input.reason ?? null),
);

/** The receiver may be only just back, so the ramp starts again and earlier failures are forgotten. */
export const resumeBatch = batchCommand(
  'resume',
  optionalReasonSchema,
  async ({ locked, batch, actor, input }) => {
    const { tx, destination, now } = locked;
    const ramp = startRamp(
      batch.pace,
      lowestRate(batch.pace.ratePerSecond, destination.maxRatePerSecond),
    );
    await updateBatch(tx, batch.id, {
      status: 'running',
      statusReason: null,
      expiresAt: null,
      ...(batch.action === 'replay' && {
        stage: batch.stage === 'canary' ? 'canary' : ramp.stage,
        rampRate: ramp.rampRate,
      }),
      rampAt: now,
      nextSendMs: Math.max(batch.nextSendMs, now.getTime()),
      recentAttempts: '',
    });
    await auditBatch(locked, batch, { actor, action: 'batch.resumed', reason: input.reason });
  },
);

export const cancelBatch = batchCommand(
  'cancel',
  optionalReasonSchema,
  ({ locked, batch, actor, input }) =>
    stopBatch(locked, batch, { status: 'cancelled', actor, reason: input.reason ?? null }),
);
