import { queueInAddress } from '@/domain/brokers/collector-address';
import { replayOf } from '@/domain/brokers/registry';
import { listSubscriptionsAt, loadBrokerOf } from '../../destinations/brokers/send';
import type { Pass } from '../../lifecycle/holders/job';
import type { PlanState } from './plan';

const MAX_NAMED = 50;

/** Adds to a replay's preview who will get it, where a topic hands a message to each of its subscriptions. */
export const SUBSCRIPTIONS: Pass<unknown, PlanState> = {
  name: 'subscriptions',
  appliesTo: ({ batch, destination }) =>
    batch.action === 'replay' && replayOf(destination.kind)?.hasSubscriptions === true,
  async prepare(ctx, { destination }) {
    const topic = (destination.url && queueInAddress(destination.url, destination.kind)) ?? '';
    const broker = await loadBrokerOf(ctx.db, destination);
    const names = broker && (await listSubscriptionsAt(ctx, broker, topic));
    return async (_, { state }) => {
      if (names)
        state.subscriptions = { names: names.toSorted().slice(0, MAX_NAMED), count: names.length };
      return true;
    };
  },
};
