import { BROKER_KINDS } from '@/domain/brokers/registry';
import { isStorable } from '@/domain/common/input';
import { refuseUrl } from '@/domain/destinations/address';
import { BrokerError, type SharedConnection } from '@/server/connectors/broker';
import { withinMs } from '@/server/connectors/broker-failure';
import { loadBroker } from '@/server/connectors/registry';
import type { Context } from '../../platform/context';
import { connectionOf, openInTime, type Reachable } from './connection';

const FIND_TIMEOUT_MS = 45_000;
const MAX_NAME_LENGTH = 500;

/** Connects for a collector of many queues, or for discovery. Every call has a time limit. */
export async function openShared(ctx: Context, collector: Reachable): Promise<SharedConnection> {
  const { label, discovery } = BROKER_KINDS[collector.kind];
  const { connect } = await loadBroker(collector.kind);
  if (!connect) throw new BrokerError('configuration', `${label} has no queues to find.`);
  const shared = await openInTime(connect(connectionOf(ctx, collector)));

  async function find<Value>(work: () => Promise<Value>): Promise<Value> {
    const api = discovery?.findApi?.(collector);
    const refusal = api && refuseUrl(api, ctx.allowHosts);
    if (refusal)
      throw new BrokerError('configuration', `The address ${api} is refused: ${refusal}`);
    return withinMs(FIND_TIMEOUT_MS, work());
  }

  return {
    async listQueues() {
      const names = await find(() => shared.listQueues());
      return names.filter((name) => name.length <= MAX_NAME_LENGTH && isStorable(name)).sort();
    },
    describeQueues: async (names) =>
      names.length === 0 ? [] : find(() => shared.describeQueues(names)),
    openReader: (queue) => openInTime(shared.openReader(queue)),
    findFault: () => shared.findFault?.() ?? null,
    close: () => shared.close(),
  };
}

export async function withShared<Value>(
  ctx: Context,
  collector: Reachable,
  work: (shared: SharedConnection) => Promise<Value>,
): Promise<Value> {
  const shared = await openShared(ctx, collector);
  return work(shared).finally(() => shared.close());
}
