import { and, eq } from 'drizzle-orm';
import pLimit from 'p-limit';
import { collectorQueues } from '@/db/schema';
import type { PassedOver } from '@/domain/brokers/queue-choice';
import type { Reader } from '@/server/connectors/broker';
import { withinMs } from '@/server/connectors/broker-failure';
import type { Context } from '../../platform/context';
import { inStore } from '../collectors/in-store';
import { underLease, type Lease } from '../collectors/lease';
import { createOriginMap } from '../collectors/origins';
import { CALL_TIMEOUT_MS, startSession } from '../collectors/session';
import type { Board } from './board';

/** With the size of a page, this bounds a collector's memory however many of its queues are full. */
const PASSES_AT_ONCE = 8;
/** After this a pass gives up its place, so that queues that hang cannot take every one. */
const PLACE_MS = 3000;
/** Some brokers charge for counting. */
const COUNT_EMPTY_EVERY_MS = 120_000;

const CONSUMED: PassedOver = { cause: 'in_use', text: 'It has had a consumer.' };

/** The queue turned out to be in use, and its row now says so. */
export class QueueInUse extends Error {}

/** How many messages a pass met: `more` than it took, `some` or `none`. */
type Found = 'more' | 'some' | 'none';

/** The single pass of one queue. It reads nothing if it is stopped while it waits for its turn. */
export type QueuePass = (isStopped: () => boolean) => Promise<Found>;

type StartPass = (queue: string, reader: Reader) => Promise<QueuePass>;

/** The sessions of one collector's queues. They take turns by the page, so a flooded one starves no other. */
export function createSessions(ctx: Context, lease: Lease, board: Board): StartPass {
  const { collector } = lease;
  const findDestination = createOriginMap(ctx, lease);
  const [inPlace, inTurn] = [pLimit(PASSES_AT_ONCE), pLimit(1)];

  async function admit(pass: () => Promise<Found>): Promise<Found> {
    const { passing } = await inPlace(async () => {
      // Behind a slow database, nothing more is read.
      await inTurn(() => undefined);
      const started = { passing: pass() };
      await withinMs(PLACE_MS, started.passing).catch(() => undefined);
      return started;
    });
    return passing;
  }

  return async (queue, reader) => {
    const isIt = and(
      eq(collectorQueues.collector, collector.slug),
      eq(collectorQueues.name, queue),
    );
    const [row] = await inStore(ctx, lease, () =>
      ctx.db.select().from(collectorQueues).where(isIt),
    );
    const own = { ...collector, queue, cursor: row?.cursor ?? null, delaysCheckedThrough: null };
    let hadMessages = false;
    const pass = startSession(ctx, { ...lease, collector: own }, reader, {
      findDestination,
      inTurn,
      countEmptyEveryMs: COUNT_EMPTY_EVERY_MS,
      async tell(contact) {
        hadMessages = contact.hadMessages;
        board.noteContact(queue, contact);
      },
    });

    async function requireUnused(): Promise<void> {
      if (collector.queues.includes(queue) || !reader.hasConsumers) return;
      if (!(await withinMs(CALL_TIMEOUT_MS, reader.hasConsumers()))) return;
      await inStore(ctx, lease, () =>
        underLease(ctx, lease, (tx) =>
          tx.update(collectorQueues).set({ passedOver: CONSUMED, lastError: null }).where(isIt),
        ),
      );
      throw new QueueInUse();
    }

    return (isStopped) =>
      admit(async () => {
        if (isStopped()) return 'none';
        await requireUnused();
        if (await pass()) return 'more';
        return hadMessages ? 'some' : 'none';
      });
  };
}
