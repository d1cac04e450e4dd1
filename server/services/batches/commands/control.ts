import { optionalReasonSchema } from '@/domain/batches/requests';
import { lowestRate, startRamp } from '@/domain/batches/pace';
import { auditBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import { stopBatch } from '../../lifecycle/holders/end';
import { markPaused } from '../../lifecycle/holders/pause';
import { batchCommand } from './command';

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
      rateLimitedAt: null,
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
