import { pruneAllowances } from '@/server/services/audit/allowance';
import { signCheckpoint } from '@/server/services/audit/status';
import { continueFullCheck } from '@/server/services/audit/verify';
import { expireBatches } from '@/server/services/batches/commands/expire';
import { reviewRequests } from '@/server/services/batches/commands/lapse';
import { findDueJobs, stepBatch } from '@/server/services/batches/jobs/step';
import { findRuledDestinations, stepRules } from '@/server/services/batches/rules/run';
import { closeBrokerConnectors } from '@/server/services/destinations/brokers/send';
import { findFreeCollectors } from '@/server/services/ingest/collectors/lease';
import { pruneReceipts } from '@/server/services/ingest/collectors/receipts';
import { rerouteStored } from '@/server/services/ingest/collectors/reroute';
import { rereadStored } from '@/server/services/ingest/rereading/reread';
import { pruneCounters } from '@/server/services/insight/groups/prune-counters';
import { pruneBuckets } from '@/server/services/insight/overview/prune';
import { sampleWaiting } from '@/server/services/insight/overview/waiting';
import { regroupItems } from '@/server/services/lifecycle/items/regroup';
import { reindexDestinations } from '@/server/services/lifecycle/items/reindex';
import { findSweeps, stepSweep } from '@/server/services/lifecycle/settings/sweep';
import { pruneAlerts } from '@/server/services/operations/alerts/prune';
import { findDueChannels, sendNextAlert } from '@/server/services/operations/alerts/send';
import { watchConditions } from '@/server/services/operations/alerts/watch';
import { pruneExpired, pruneRefusals } from '@/server/services/operations/retention/prune';
import { evictStalled } from '@/server/services/operations/store/evict-stalled';
import type { Context } from '@/server/services/platform/context';
import { pruneIdempotencyKeys } from '@/server/services/platform/idempotency/prune';
import { tidyEmbeddedStore } from '@/server/services/platform/statistics';
import { HEARTBEAT_MS, recordHeartbeat, signOff } from '@/server/services/platform/worker-health';
import { expireUnconfirmed } from '@/server/services/sending/confirmations/expire';
import {
  findDestinationsToPoll,
  pollDestination,
} from '@/server/services/sending/confirmations/poll';
import { findActiveDestinations } from '@/server/services/sending/deliveries/claim';
import { rescueClaims } from '@/server/services/sending/deliveries/rescue';
import { startCollecting } from './collect';
import { repeating, startDispatch } from './dispatch';
import { startLoop } from './loop';
import { startSender } from './send';

export interface Worker {
  /** Claims nothing more, and ends when the sends in flight have their results stored. */
  stop(): Promise<void>;
}

/** Any number of workers may share a database: each pass is safe beside the same pass elsewhere. */
export function startWorker(ctx: Context): Worker {
  const sending = startDispatch(ctx, 'send', findActiveDestinations, startSender);
  const stepping = startDispatch(
    ctx,
    'step',
    findDueJobs,
    repeating(stepBatch, 'A batch’s step failed'),
  );
  ctx.signals.addEventListener('work', sending.wake);
  ctx.signals.addEventListener('job', stepping.wake);
  const loops = [
    sending,
    startDispatch(
      ctx,
      'poll',
      findDestinationsToPoll,
      repeating(pollDestination, 'Probing failed'),
    ),
    startDispatch(ctx, 'alert', findDueChannels, repeating(sendNextAlert, 'Alerting failed')),
    startLoop(ctx, 'alert-watch', 5000, () => watchConditions(ctx)),
    startLoop(ctx, 'alert-prune', 600_000, () => pruneAlerts(ctx)),
    startDispatch(ctx, 'collect', findFreeCollectors, startCollecting),
    startLoop(ctx, 'receipts', 600_000, () => pruneReceipts(ctx)),
    startLoop(ctx, 'confirm', 500, () => expireUnconfirmed(ctx)),
    startLoop(ctx, 'rescue', 1000, () => rescueClaims(ctx)),
    startLoop(ctx, 'expire', 1000, () => expireBatches(ctx)),
    startLoop(ctx, 'requests', 1000, () => reviewRequests(ctx)),
    stepping,
    startDispatch(ctx, 'rules', findRuledDestinations, repeating(stepRules, 'A rule failed'), 1000),
    startDispatch(ctx, 'sweep', findSweeps, repeating(stepSweep, 'A sweep’s step failed')),
    startLoop(ctx, 'reroute', 1000, () => rerouteStored(ctx)),
    startLoop(ctx, 'reread', 1000, () => rereadStored(ctx)),
    startLoop(ctx, 'reindex', 1000, () => reindexDestinations(ctx)),
    startLoop(ctx, 'regroup', 1000, () => regroupItems(ctx)),
    startLoop(ctx, 'sample', 5000, () => sampleWaiting(ctx)),
    startLoop(ctx, 'checkpoint', 10_000, () => signCheckpoint(ctx)),
    startLoop(ctx, 'verify', 60_000, () => continueFullCheck(ctx)),
    startLoop(ctx, 'allowances', 600_000, () => pruneAllowances(ctx)),
    startLoop(ctx, 'keys', 60_000, () => pruneIdempotencyKeys(ctx)),
    startLoop(ctx, 'prune', 300_000, () => pruneExpired(ctx)),
    startLoop(ctx, 'refusals', 3_600_000, () => pruneRefusals(ctx)),
    startLoop(ctx, 'counters', 600_000, () => pruneCounters(ctx)),
    startLoop(ctx, 'buckets', 600_000, () => pruneBuckets(ctx)),
  ];
  loops.push(
    ctx.engine === 'embedded'
      ? startLoop(ctx, 'tidy', 10_000, () => tidyEmbeddedStore(ctx))
      : startLoop(ctx, 'evict', 5000, async () => void (await evictStalled(ctx))),
  );
  loops.push(startLoop(ctx, 'heartbeat', HEARTBEAT_MS, () => recordHeartbeat(ctx)));
  return {
    async stop() {
      ctx.signals.removeEventListener('work', sending.wake);
      ctx.signals.removeEventListener('job', stepping.wake);
      await Promise.all(loops.map((loop) => loop.stop()));
      await closeBrokerConnectors(ctx);
      // If the database is away, the heartbeat lapses by itself.
      await signOff(ctx).catch(() => {});
    },
  };
}
