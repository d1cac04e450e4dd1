import { and, eq, like } from 'drizzle-orm';
import { collectorDestinations, collectors, type CollectorRow } from '@/db/schema';
import { can, enforce, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import type { DestinationRoute } from '@/domain/brokers/replies';
import { refuseHost } from '@/domain/destinations/address';
import type { Route } from '@/domain/frameworks/route';
import { describeBrokerFailure } from '@/server/connectors/broker-failure';
import { loadBroker } from '@/server/connectors/registry';
import { connectionOf, openCredentials } from '../../destinations/brokers/connection';
import { withShared } from '../../destinations/brokers/shared-connection';
import { getDestination } from '../../destinations/get';
import { readRouteKey, ROUTE_KEYS } from '../../ingest/collectors/origins';
import type { Context } from '../../platform/context';

type Receivers = Pick<NonNullable<DestinationRoute['route']>, 'receivers' | 'problem'>;

async function askBroker(ctx: Context, collector: CollectorRow, route: Route): Promise<Receivers> {
  const port = collector.options.managementPort;
  const refusal =
    route.kind === 'exchange' &&
    port &&
    refuseHost(new URL(collector.url).hostname, port, ctx.allowHosts);
  if (refusal) return { receivers: null, problem: `The management port is refused: ${refusal}` };
  try {
    if (route.kind === 'dead_letter_queue') {
      const found = await withShared(ctx, collector, (shared) =>
        shared.describeQueues([route.name]),
      );
      return { receivers: found[0]?.sources ?? null, problem: null };
    }
    const broker = await loadBroker(collector.kind);
    const receivers = await broker.listReceivers?.(connectionOf(ctx, collector), route);
    return { receivers: receivers ?? null, problem: null };
  } catch (error) {
    const credentials = openCredentials(ctx, collector) ?? {};
    return { receivers: null, problem: describeBrokerFailure(error, { credentials }).message };
  }
}

/** The way that a destination's messages name in place of a queue, and the queues that it leads to. */
export async function getDestinationRoute(
  ctx: Context,
  actor: Actor,
  slug: string,
): Promise<DestinationRoute> {
  requireAbilityAnywhere(actor, 'configure');
  enforce((await getDestination(ctx, actor, slug)).can.configure);
  const { destination, origin, collector } = collectorDestinations;
  const [link] = await ctx.db
    .select({ origin, collector: collectors })
    .from(collectorDestinations)
    .innerJoin(collectors, eq(collectors.slug, collector))
    .where(and(eq(destination, slug), like(origin, ROUTE_KEYS)));
  if (!link || !can(actor, 'configure', link.collector.team)) return { route: null };
  const route = readRouteKey(link.origin);
  const receivers = await askBroker(ctx, link.collector, route);
  return { route: { ...route, collector: link.collector.slug, ...receivers } };
}
