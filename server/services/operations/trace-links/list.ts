import { and, gt } from 'drizzle-orm';
import { traceLinks } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput, slugSchema, type Page } from '@/domain/common/input';
import type { TraceLink } from '@/domain/setup/replies';
import { listTraceLinksSchema } from '@/domain/setup/trace-link';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inTeamsWith } from '../../platform/team-scope';

/** Those that the actor may change. */
export async function listTraceLinks(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<TraceLink>> {
  requireAbilityAnywhere(actor, 'configure');
  const { limit, cursor } = parseInput(listTraceLinksSchema, input);
  const after = readCursor(cursor, slugSchema);
  const rows = await ctx.db
    .select()
    .from(traceLinks)
    .where(
      and(
        inTeamsWith(actor, 'configure', traceLinks.team),
        after === undefined ? undefined : gt(traceLinks.slug, after),
      ),
    )
    .orderBy(traceLinks.slug)
    .limit(limit + 1);
  return toPage(
    rows,
    limit,
    ({ slug }) => slug,
    (link) => link,
  );
}
