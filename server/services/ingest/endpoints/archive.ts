import { eq, sql } from 'drizzle-orm';
import { endpointDestinations, endpoints, NOW, refusals } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { optionalReasonSchema } from '@/domain/batches/requests';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { HAS_EVENTS } from '@/domain/setup/endpoint';
import type { EndpointDetail } from '@/domain/setup/replies';
import { maskAboutAnything } from '../../lifecycle/items/typed-text';
import type { Context } from '../../platform/context';
import { lockEndpoint } from './access';
import { auditEndpoint } from './audit';
import { getEndpoint } from './get';
import { flushRefusals } from './refusals';

/** An archived endpoint refuses requests as a disabled one does. What it has stored is still delivered. */
export async function archiveEndpoint(
  ctx: Context,
  actor: Actor,
  { slug, archived }: { slug: string; archived: boolean },
  input: unknown,
): Promise<EndpointDetail> {
  await ctx.db.transaction(async (tx) => {
    const { row, targets } = await lockEndpoint(tx, actor, slug);
    const typed = parseInput(optionalReasonSchema, input).reason;
    const reason = await maskAboutAnything(tx, actor, typed);
    if ((row.archivedAt !== null) === archived) return;
    const retired = targets.find(({ archivedAt }) => archivedAt !== null);
    if (retired && !archived) {
      const message = `Its destination ${retired.slug} is archived. Restore that first, or choose another.`;
      throw new Problem('conflict', message);
    }
    await tx
      .update(endpoints)
      .set({ archivedAt: archived ? NOW : null })
      .where(eq(endpoints.slug, slug));
    const action = archived ? 'endpoint.archived' : 'endpoint.restored';
    await auditEndpoint(tx, actor, { slug, targets }, { action, reason });
  });
  return getEndpoint(ctx, actor, slug);
}

/** Only one that has stored no event. Its audit records stay, and its slug is free again. */
export async function removeEndpoint(ctx: Context, actor: Actor, slug: string): Promise<void> {
  await flushRefusals(ctx);
  await ctx.db.transaction(async (tx) => {
    const { row, targets } = await lockEndpoint(tx, actor, slug);
    const [next] = await tx.execute(
      sql`select min(endpoint) as slug from events where endpoint >= ${slug}`,
    );
    if (next?.slug === slug) throw new Problem('conflict', `Cannot remove ${slug}. ${HAS_EVENTS}`);
    for (const table of [endpointDestinations, refusals]) {
      await tx.delete(table).where(eq(table.endpoint, slug));
    }
    await tx.delete(endpoints).where(eq(endpoints.slug, slug));
    const details = { scheme: row.scheme, destinations: targets.map((target) => target.slug) };
    await auditEndpoint(tx, actor, { slug, targets }, { action: 'endpoint.removed', details });
  });
}
