import { eq, sql } from 'drizzle-orm';
import { deadLetters, destinations } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { describeCopy } from '@/domain/brokers/copies';
import type { Report } from '@/domain/events/report';
import { countStatuses } from '@/domain/files/import';
import type { ImportedReports } from '@/domain/files/replies';
import { isKnownFailure, toKnownFailure, type KnownFailure } from '@/domain/files/same-failure';
import { referenceKey } from '../../lifecycle/items/reference';
import { rowsTable } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import { describePlace, readImportedReports } from './read-reports';

/** What tells a row from others of its call that share its id. */
function describeSharer({ row, event: { body, type, headers } }: Report): string {
  if (!row?.sharedId) return '';
  return JSON.stringify([
    sha256(body ?? '').toString('hex'),
    type,
    row.mayBeCopy && describeCopy(headers),
  ]);
}

/** Nothing is compared with what is stored: that would let a hidden value be guessed, and leave no trace. */
export async function previewImport(
  ctx: Context,
  actor: Actor,
  request: Uint8Array,
): Promise<ImportedReports> {
  const { slug, reports } = await readImportedReports(ctx, actor, request);
  const [named = { url: null, mergedInto: null }] = await ctx.db
    .select({ url: destinations.url, mergedInto: destinations.mergedInto })
    .from(destinations)
    .where(eq(destinations.slug, slug));
  const references = rowsTable(
    reports.map(({ event, destination }) => ({ ...event, destination })),
    { id: 'text', source: 'text', destination: 'text' },
  );
  const stored = await ctx.db
    .select({ source: deadLetters.source, id: deadLetters.eventId })
    .from(deadLetters).where(sql`
      (${deadLetters.eventId}, ${deadLetters.source}, ${deadLetters.destination}) in (
        select r.id, r.source, r.destination from ${references})`);

  const known = new Set(stored.map(referenceKey));
  const told = new Map<string, KnownFailure[]>();
  const statuses = reports.map((report) => {
    const reference = referenceKey(report.event);
    if (known.has(reference)) return 'duplicate';
    const message = reference + describeSharer(report);
    const [failure, earlier = []] = [toKnownFailure(report), told.get(message)];
    if (isKnownFailure(failure, earlier)) return 'duplicate';
    told.set(message, [...earlier, failure]);
    return earlier.length === 0 ? 'created' : 'added';
  });
  return { ...describePlace({ slug, ...named }, reports), counts: countStatuses(statuses) };
}
