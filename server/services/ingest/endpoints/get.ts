import { and, desc, eq, gt, inArray, max, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { endpoints, events, NOW, refusals, requests } from '@/db/schema';
import { refused, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { Problem } from '@/domain/common/problem';
import { HAS_EVENTS, REFUSAL_HOURS, SECRET_SAMPLE_EVENTS } from '@/domain/setup/endpoint';
import type { EndpointDetail } from '@/domain/setup/replies';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { noSuchEndpoint, parseEndpointSlug } from './access';
import { listUsableSecrets } from './secrets';
import { readEndpoints } from './view';

async function loadRefusals(db: Queryable, slug: string): Promise<EndpointDetail['refusals']> {
  const since = sql`(select ${NOW}) - ${REFUSAL_HOURS}::int * interval '1 hour'`;
  const rows = await db
    .select()
    .from(refusals)
    .where(and(eq(refusals.endpoint, slug), gt(refusals.hour, since)))
    .orderBy(desc(refusals.lastAt));
  return rows.map(({ hour, cause, count, lastAt }) => ({
    hour: hour.toISOString(),
    cause,
    count,
    lastAt: lastAt.toISOString(),
  }));
}

/** Read from recent requests, so that intake need not write to the endpoint's row. */
async function loadLastUses(db: Queryable, slug: string): Promise<Map<string, Date | null>> {
  const latest = db
    .select({ key: events.key })
    .from(events)
    .where(eq(events.endpoint, slug))
    .orderBy(desc(events.key))
    .limit(SECRET_SAMPLE_EVENTS);
  const rows = await db
    .select({ id: requests.secretId, at: max(requests.receivedAt) })
    .from(requests)
    .where(inArray(requests.eventKey, latest))
    .groupBy(requests.secretId);
  return new Map(rows.map(({ id, at }) => [id, at]));
}

export async function getEndpoint(
  ctx: Context,
  actor: Actor,
  slug: string,
): Promise<EndpointDetail> {
  requireAbilityAnywhere(actor, 'view');
  const [found] = await readEndpoints(ctx, actor, eq(endpoints.slug, parseEndpointSlug(slug)), 1);
  if (!found) throw noSuchEndpoint();
  if (found.view.destinations.length === 0) {
    throw new Problem('forbidden', 'This needs a role in a team that the endpoint sends to.');
  }
  const lastUses = await loadLastUses(ctx.db, slug);
  const { configure } = found.view.can;
  const remove = configure.allowed && found.view.lastEventAt ? refused(HAS_EVENTS) : configure;
  return {
    ...found.view,
    can: { configure, archive: configure, remove },
    secrets: listUsableSecrets(ctx, found.row).map(({ id, addedAt }) => ({
      id,
      addedAt,
      lastUsedAt: toIso(lastUses.get(id)),
    })),
    refusals: await loadRefusals(ctx.db, slug),
  };
}
