import { asc, sql, type SQL } from 'drizzle-orm';
import { endpoints, NOW, type EndpointRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import type { Endpoint } from '@/domain/setup/replies';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { loadTargets, permitConfiguring } from './access';
import { flushRefusals } from './refusals';

export async function readEndpoints(
  ctx: Context,
  actor: Actor,
  where: SQL | undefined,
  limit: number,
): Promise<{ row: EndpointRow; view: Endpoint }[]> {
  await flushRefusals(ctx);
  const found = await ctx.db
    .select({
      row: endpoints,
      // With `=`, the planner could walk back through every other endpoint's events.
      lastEventAt: sql`(
        select stored_at from events where endpoint between endpoints.slug and endpoints.slug
        order by endpoint desc, key desc limit 1
      )`.mapWith(endpoints.createdAt),
      refusedLastDay: sql`(
        select coalesce(sum(count), 0) from refusals
        where endpoint = endpoints.slug and hour > (select ${NOW}) - interval '25 hours'
      )`.mapWith(Number),
    })
    .from(endpoints)
    .where(where)
    .orderBy(asc(endpoints.slug))
    .limit(limit);
  const allTargets = await loadTargets(
    ctx.db,
    found.map(({ row }) => row.slug),
  );

  return found.map(({ row, lastEventAt, refusedLastDay }) => {
    const { slug, name, scheme, idFrom, typeFrom, toleranceMs, maxWaiting, disabled } = row;
    const targets = allTargets.filter(({ endpoint }) => endpoint === slug);
    const view = {
      slug,
      name,
      scheme,
      url: `${ctx.url}/in/${slug}`,
      destinations: targets.filter(({ team }) => can(actor, 'view', team)).map((one) => one.slug),
      idFrom,
      typeFrom,
      toleranceMs,
      maxWaiting,
      disabled,
      archivedAt: toIso(row.archivedAt),
      lastEventAt: toIso(lastEventAt),
      refusedLastDay,
      createdAt: row.createdAt.toISOString(),
      can: { configure: permitConfiguring(actor, targets) },
    };
    return { row, view };
  });
}
