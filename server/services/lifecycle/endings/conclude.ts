import { sql } from 'drizzle-orm';
import type { DeliveryRow } from '@/db/schema';
import { groupBy } from '@/domain/common/group-by';
import type { Locked } from '../../destinations/lock';
import { idsOf, isAnyOf } from '../../platform/bulk';
import { together } from '../../platform/together';
import { loadBatch } from '../holders/batch-row';
import { keepUnknownOutcomes, settleItems } from '../holders/items';
import { advanceBatch } from '../holders/steer';
import { isReceiversWord, type Ending } from '../items/ending';
import { openFromRoutings, type Stranded } from '../items/received';
import { releaseItems, resolveItems, type Resolving } from '../state';
import { countEndings } from './count';
import { endLiveDeliveries, findSuperseded, hasLiveDeliveries } from './end-live';
import { releaseParents, releaseSuccessors, skipSuccessors } from './successors';

/** Ends the time of some items in one batch. */
async function endReplays(locked: Locked, batchId: number, endings: Ending[]): Promise<void> {
  const items = endings.map(
    ({ delivery, outcome, detail, resolution, stopReason, succeededAt }) => {
      return {
        id: Number(delivery.deadLetterId),
        outcome,
        detail,
        resolution,
        stopReason,
        succeededAt,
      };
    },
  );
  const resolved = items.filter(
    (item): item is typeof item & Resolving => item.resolution !== undefined,
  );
  await together([settleItems(locked, batchId, items), resolveItems(locked, resolved)]);
  const retried = endings.filter(
    (ending) =>
      ending.outcome === 'failed' && ending.delivery.attemptCount > 0 && !isReceiversWord(ending),
  );
  await keepUnknownOutcomes(
    locked,
    batchId,
    retried.map(({ delivery }) => Number(delivery.deadLetterId)),
  );
  const unresolved = items.filter(({ resolution }) => !resolution);
  for (const [stopReason, alike] of groupBy(unresolved, (item) => item.stopReason))
    await releaseItems(locked, idsOf(alike), batchId, stopReason);
}

function deliveriesOf(endings: Ending[]): DeliveryRow[] {
  return endings.map(({ delivery }) => delivery);
}

/** Ends deliveries, and with them their items' time in a batch. */
export async function concludeDeliveries(locked: Locked, endings: Ending[]): Promise<void> {
  if (endings.length === 0) return;
  const live = endings.filter(({ delivery }) => delivery.batchId === null);
  const replays = endings.filter(({ delivery }) => delivery.batchId !== null);
  const byBatch = groupBy(replays, ({ delivery }) => Number(delivery.batchId));
  const [hasLive] = await together([
    byBatch.size > 0 && hasLiveDeliveries(locked),
    locked.tx.execute(
      sql`delete from deliveries where ${isAnyOf(sql`id`, idsOf(deliveriesOf(endings)))}`,
    ),
    countEndings(locked, endings),
    endLiveDeliveries(locked, live),
    ...[...byBatch].map(([batchId, own]) => endReplays(locked, batchId, own)),
  ]);
  await releaseParents(locked, deliveriesOf(replays));
  if (hasLive) await concludeDeliveries(locked, await findSuperseded(locked, replays));
  await openEvents(
    locked,
    live.flatMap(({ delivery: { eventKey }, stopReason }) =>
      stopReason ? { eventKey, stopReason } : [],
    ),
  );
  const heads = endings.filter(
    ({ delivery }) => delivery.orderingKey !== null && delivery.state !== 'blocked',
  );
  await releaseSuccessors(locked, deliveriesOf(heads.filter(({ resolution }) => resolution)));
  await skipSuccessors(locked, deliveriesOf(heads.filter(({ resolution }) => !resolution)));
  for (const id of byBatch.keys()) await advanceBatch(locked, await loadBatch(locked.tx, id));
}

/** Makes dead letters of received events whose live delivery is over. */
export async function openEvents(locked: Locked, stranded: Stranded[]): Promise<void> {
  await concludeDeliveries(locked, await openFromRoutings(locked, stranded));
}
