import { NOW } from '@/db/schema';
import { readsMany } from '@/domain/brokers/queue-choice';
import type { Connection } from '@/server/connectors/broker';
import { describeBrokerFailure } from '@/server/connectors/broker-failure';
import { connectionOf, openReader } from '@/server/services/destinations/brokers/connection';
import { StoreFailed } from '@/server/services/ingest/collectors/in-store';
import {
  failLease,
  LeaseLost,
  releaseLease,
  RENEW_EVERY_MS,
  renewLease,
  takeLease,
  type Lease,
} from '@/server/services/ingest/collectors/lease';
import { startSession } from '@/server/services/ingest/collectors/session';
import type { Context } from '@/server/services/platform/context';
import { describeFault } from '@/server/services/platform/fault';
import { openMany, type Source } from './collect-many';
import type { Runner } from './dispatch';
import { FAULT_WAIT_MS } from './loop';
import { createWakeup } from './wakeup';

const IDLE_MS = 1000;
/** On a stop, a pass gets this long to store and acknowledge its page before its reader is closed. */
const LAST_PASS_MS = 3000;

async function openSource(ctx: Context, lease: Lease, connection: Connection): Promise<Source> {
  if (readsMany(lease.collector)) return openMany(ctx, lease, connection, LAST_PASS_MS);
  const reader = await openReader(lease.collector, connection);
  return { pass: startSession(ctx, lease, reader), close: () => reader.close() };
}

/** Reads one collector for as long as this process holds its lease. */
export function startCollecting(ctx: Context, slug: string, signal: AbortSignal): Runner {
  const wakeup = createWakeup();
  let isLost = false;
  let isRenewing = false;
  let hasMadeContact = false;
  const isOver = (): boolean => isLost || signal.aborted;

  /** One at a time: behind a slow commit, a renewal each second would use up the pool. */
  async function renew(lease: Lease): Promise<void> {
    if (isRenewing) return;
    isRenewing = true;
    try {
      await renewLease(ctx.db, lease);
    } catch (error) {
      isLost ||= error instanceof LeaseLost;
      if (isLost) wakeup.signal();
    }
    isRenewing = false;
  }

  /** True when there may be more to read at once. */
  async function tryPass(lease: Lease, pass: () => Promise<boolean>): Promise<boolean> {
    try {
      const more = await pass();
      hasMadeContact = true;
      return more;
    } catch (error) {
      if (!(error instanceof StoreFailed)) throw error;
      const news = { lastError: error.message, lastErrorAt: NOW };
      // The database may be away altogether, and the fault is in the log.
      await renewLease(ctx.db, lease, news).catch(() => undefined);
      await wakeup.wait(FAULT_WAIT_MS);
      return false;
    }
  }

  async function drain(lease: Lease, connection: Connection): Promise<void> {
    let source: Source | undefined;
    let lastPass: NodeJS.Timeout | undefined;
    // Renewed apart from the passes, since a broker may keep one waiting for longer than a lease.
    const renewing = setInterval(() => {
      if (source && isOver()) lastPass ??= setTimeout(() => void source?.close(), LAST_PASS_MS);
      void renew(lease);
    }, RENEW_EVERY_MS);
    try {
      source = await openSource(ctx, lease, connection);
      while (!isOver()) await wakeup.wait((await tryPass(lease, source.pass)) ? 0 : IDLE_MS);
    } finally {
      clearInterval(renewing);
      clearTimeout(lastPass);
      await source?.close();
    }
  }

  async function run(): Promise<void> {
    const lease = await takeLease(ctx, slug);
    if (!lease) return;
    let connection: Connection | undefined;
    try {
      connection = connectionOf(ctx, lease.collector);
      await drain(lease, connection);
    } catch (error) {
      if (error instanceof LeaseLost) return;
      if (!isOver()) {
        const { message } = describeBrokerFailure(error, connection ?? { credentials: {} });
        const earlierFailures = hasMadeContact ? 0 : lease.collector.failureCount;
        // The words stay out of the log: a query's error can quote a row.
        if (earlierFailures === 0) ctx.log.warn({ collector: slug }, 'A collector is failing');
        return failLease(ctx, lease, { message, earlierFailures });
      }
    }
    await releaseLease(ctx, lease);
  }

  return {
    wake: wakeup.signal,
    done: run().catch((error: unknown) =>
      ctx.log.error({ collector: slug, fault: describeFault(error) }, 'Collecting failed'),
    ),
  };
}
