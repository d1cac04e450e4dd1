import { sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { collectors, NOW, type DestinationRow } from '@/db/schema';
import { LIVE_STATUSES } from '@/domain/batches/batch';

/** Why each cannot be done to a destination, or null. */
export interface Obstacles {
  archive: string | null;
  remove: string | null;
  merge: string | null;
}

type Uses = {
  hasUnresolved: boolean;
  hasDeliveries: boolean;
  hasHistory: boolean;
  batch: string | null;
  endpoint: string | null;
  anyEndpoint: string | null;
  filler: string | null;
  merged: string | null;
  token: string | null;
  rule: string | null;
};

/** One step into an index. With `exists`, the planner could scan a large table in the hope of an early match. */
function holds(table: string, column: string, slug: string): SQL {
  const [from, name] = [sql.identifier(table), sql.identifier(column)];
  return sql`((select min(${name}) from ${from} where ${name} >= ${slug}) is not distinct from ${slug})`;
}

async function readUses(db: Queryable, slug: string): Promise<Partial<Uses>> {
  const [uses] = await db.execute<Uses>(sql`
    select
      exists (
        select from groups g join group_totals c on c.group_id = g.id
        where g.destination = ${slug} and c.state not in ('resolved', 'discarded') and c.count > 0
      ) as "hasUnresolved",
      ${holds('deliveries', 'destination', slug)} as "hasDeliveries",
      exists (select from groups where destination = ${slug})
        or ${holds('dead_letters', 'moved_from', slug)}
        or ${holds('routings', 'destination', slug)}
        or exists (select from import_counts where destination = ${slug})
        or exists (select from batches where ${slug} in (destination, move_to)) as "hasHistory",
      (select min(id)::text from batches where status in ${LIVE_STATUSES} and ${slug} in (destination, move_to)) as batch,
      (
        select min(e.slug) from endpoint_destinations l join endpoints e on e.slug = l.endpoint
        where l.destination = ${slug} and e.archived_at is null
      ) as endpoint,
      (select min(endpoint) from endpoint_destinations where destination = ${slug}) as "anyEndpoint",
      (select min(collector) from collector_destinations where destination = ${slug}) as filler,
      (select min(slug) from rules where destination = ${slug}) as rule,
      (select min(slug) from destinations where merged_into = ${slug}) as merged,
      (
        select min(name) from tokens
        where (destination = ${slug} or ${slug} = any(destinations))
          and revoked_at is null and coalesce(expires_at > ${NOW}, true)
      ) as token`);
  return uses ?? {};
}

function firstOf(...reasons: (string | false | null | undefined)[]): string | null {
  return reasons.find((reason): reason is string => Boolean(reason)) ?? null;
}

/** Under the destination's lock, no item or batch can come between this and what follows from it. */
export async function findObstacles(
  db: Queryable,
  {
    slug,
    url,
    legalHold,
    mergedInto,
  }: Pick<DestinationRow, 'slug' | 'url' | 'mergedInto'> & { legalHold: object | null },
): Promise<Obstacles> {
  const uses = await readUses(db, slug);
  const all = await db
    .select({ slug: collectors.slug, options: collectors.options })
    .from(collectors);
  const namer = all.find(({ options }) => options.destination === slug);
  const isNamed = namer && `The collector ${namer.slug} names it as its destination.`;
  const isAwaited = uses.batch && `Batch ${uses.batch} has not ended.`;
  const isMergedInto = uses.merged && `The placeholder ${uses.merged} is merged into it.`;
  return {
    archive: firstOf(
      isAwaited,
      uses.hasUnresolved && 'It has unresolved dead letters. Replay, move or discard them first.',
      uses.endpoint && `The endpoint ${uses.endpoint} sends to it. Change or archive that first.`,
      uses.hasDeliveries && 'Events are still waiting to be delivered to it.',
      isNamed,
    ),
    remove: firstOf(
      uses.hasHistory && 'It has history, which is kept. Archive it instead.',
      legalHold && 'It is under a legal hold.',
      uses.anyEndpoint && `The endpoint ${uses.anyEndpoint} names it. Change or remove that first.`,
      isNamed,
      isMergedInto,
      mergedInto && `It is merged into ${mergedInto}. Restore it first.`,
      uses.rule && `The rule ${uses.rule} is for it. Remove that first.`,
      // It would be good for whichever team next took the slug.
      uses.token && `The token “${uses.token}” is for it. Revoke that first.`,
    ),
    merge: firstOf(
      url !== null && 'Only a placeholder can be merged.',
      uses.filler &&
        `The collector ${uses.filler} fills it. Give it a queue or an address, or move its items.`,
      isMergedInto,
      isAwaited,
    ),
  };
}
