import { eq } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { traceLinks, type TraceLinkRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { parseInput, slugSchema } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import type { TraceLink } from '@/domain/setup/replies';
import { createTraceLinkSchema, updateTraceLinkSchema } from '@/domain/setup/trace-link';
import { recordAudit } from '../../audit/record';
import { requireTeam } from '../../destinations/lay-over';
import type { Context } from '../../platform/context';

const patchSchema = withExpected(updateTraceLinkSchema);

/** A link for all teams takes an admin of all teams. */
async function lockLink(tx: Transaction, actor: Actor, slug: string): Promise<TraceLinkRow> {
  const [link] = slugSchema.safeParse(slug).success
    ? await tx.select().from(traceLinks).where(eq(traceLinks.slug, slug)).for('update')
    : [];
  if (!link) throw new Problem('not_found', 'There is no such trace link.');
  requireAbility(actor, 'configure', link.team);
  return link;
}

export async function createTraceLink(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<TraceLink> {
  requireAbilityAnywhere(actor, 'configure');
  const { slug, url, name = slug, team = null } = parseInput(createTraceLinkSchema, input);
  requireAbility(actor, 'configure', team);
  const link = { slug, name, url, team };
  await ctx.db.transaction(async (tx) => {
    if (team !== null) await requireTeam(tx, team);
    const added = await tx.insert(traceLinks).values(link).onConflictDoNothing().returning();
    if (added.length === 0) {
      const message = `There is already a trace link ${slug}.`;
      throw new Problem('conflict', message, { errors: [{ field: 'slug', message }] });
    }
    await recordAudit(tx, actor, { action: 'trace_link.created', team, details: link });
  });
  return link;
}

/** Changes only the fields named. */
export async function updateTraceLink(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<TraceLink> {
  requireAbilityAnywhere(actor, 'configure');
  const { expected, ...change } = parseInput(patchSchema, input);
  return ctx.db.transaction(async (tx) => {
    const before = await lockLink(tx, actor, slug);
    requireExpected(before, expected, change);
    const after = { ...before, ...change };
    if (after.slug !== slug) throw invalidField('slug', 'It cannot be changed');
    requireAbility(actor, 'configure', after.team);
    if (after.team !== null) await requireTeam(tx, after.team);
    const changed = (['name', 'url', 'team'] as const).filter((key) => before[key] !== after[key]);
    if (changed.length === 0) return after;

    await tx.update(traceLinks).set(change).where(eq(traceLinks.slug, slug));
    const changes = Object.fromEntries(
      changed.map((key) => [key, { from: before[key], to: after[key] }]),
    );
    // A team's auditors read only its own records, so a move leaves one with each team.
    for (const team of new Set([after.team, before.team]))
      await recordAudit(tx, actor, {
        action: 'trace_link.updated',
        team,
        details: { slug, changes },
      });
    return after;
  });
}

export async function removeTraceLink(ctx: Context, actor: Actor, slug: string): Promise<void> {
  requireAbilityAnywhere(actor, 'configure');
  await ctx.db.transaction(async (tx) => {
    const link = await lockLink(tx, actor, slug);
    await tx.delete(traceLinks).where(eq(traceLinks.slug, slug));
    await recordAudit(tx, actor, { action: 'trace_link.removed', team: link.team, details: link });
  });
}
