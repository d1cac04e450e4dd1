import { sql } from 'drizzle-orm';
import { destinations, type DestinationRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { invalidField } from '@/domain/common/problem';
import { parseReports, type Report } from '@/domain/events/report';
import type { ImportedReports } from '@/domain/files/replies';
import type { Context } from '../../platform/context';
import { orderByKeys } from '../collectors/log-records';
import { followMerges } from '../reports/follow-merges';
import { followMoves } from '../reports/follow-moves';
import { permitDestinations, requireReporter } from '../reports/report';

/** People and spreadsheets change a name's case. It means the one destination that is otherwise the same. */
async function findSlug(ctx: Context, named: string): Promise<string> {
  const alike = await ctx.db
    .select({ slug: destinations.slug })
    .from(destinations)
    .where(sql`lower(${destinations.slug}) = lower(${named})`);
  const slugs = alike.map(({ slug }) => slug);
  if (slugs.length === 1) return slugs[0] ?? named;
  return [named, named.toLowerCase()].find((slug) => slugs.includes(slug)) ?? named;
}

/** One destination to a call, so that a refusal costs a file no other destination's rows. */
export async function readImportedReports(
  ctx: Context,
  actor: Actor,
  request: Uint8Array,
): Promise<{ slug: string; isUnknown: boolean; reports: Report[] }> {
  requireReporter(actor);
  const reports = parseReports(request, { imported: true });
  const named = reports[0]?.destination;
  if (named === undefined) throw invalidField('request', 'Give at least one report');
  const other = reports.findIndex(({ destination }) => destination !== named);
  if (other !== -1) {
    throw invalidField(`[${other}].destination`, 'Send each destination’s reports in a call apart');
  }
  const slug = await findSlug(ctx, named);
  for (const report of reports) report.destination = slug;
  const { unknownSlugs, hasMoves } = await permitDestinations(ctx, actor, [slug]);
  if (hasMoves) await followMoves(ctx.db, reports);
  if (hasMoves) await followMerges(ctx.db, actor, reports);
  const unordered = reports.filter(({ event }) => event.orderingKey === null);
  await orderByKeys(
    ctx.db,
    unordered.map((report) => ({ message: report.event, report })),
  );
  return { slug, isUnknown: unknownSlugs.length > 0, reports };
}

/** Where a call's reports are said to be: at the destination named, unless all of them followed its merge. */
export function describePlace(
  { slug, url, mergedInto }: Pick<DestinationRow, 'slug' | 'url' | 'mergedInto'>,
  reports: Report[],
): Omit<ImportedReports, 'counts'> {
  return mergedInto !== null && reports.every(({ destination }) => destination === mergedInto)
    ? { destination: mergedInto, placeholder: false }
    : { destination: slug, placeholder: url === null };
}
