import { and, eq } from 'drizzle-orm';
import { destinations, importCounts } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { parseId } from '@/domain/common/input';
import { addCounts, countStatuses } from '@/domain/files/import';
import type { ImportCounts, ImportedReports, RowStatus } from '@/domain/files/replies';
import { recordAudit } from '../../audit/record';
import { auditSubject } from '../../destinations/audit-subject';
import { lockDestinations, lockOf, transactionFor, type Locked } from '../../destinations/lock';
import type { Context } from '../../platform/context';
import { despiteRemoval, slugsOf } from '../reports/report';
import { describePlace, readImportedReports } from './read-reports';
import { lockImport } from './row';
import { keepSharedIdsApart } from './shared-ids';
import { storeRows } from './store-rows';

/** True when these are the import's first reports for this destination. */
async function addToCounts(
  { tx, destination }: Locked,
  importId: number,
  counts: ImportCounts,
): Promise<boolean> {
  const own = and(
    eq(importCounts.importId, importId),
    eq(importCounts.destination, destination.slug),
  );
  const [before] = await tx.select().from(importCounts).where(own);
  if (before) await tx.update(importCounts).set(addCounts(before, counts)).where(own);
  else await tx.insert(importCounts).values({ importId, destination: destination.slug, ...counts });
  return !before;
}

async function storeRequest(
  ctx: Context,
  actor: Actor,
  id: string,
  request: Uint8Array,
): Promise<ImportedReports> {
  const { slug, isUnknown, reports } = await readImportedReports(ctx, actor, request);
  const importId = parseId(id, 'import');
  await keepSharedIdsApart(ctx.db, actor, slug, reports);
  // A row whose item was moved goes to another destination than it names.
  const slugs = [slug, ...slugsOf(reports)];
  return transactionFor(ctx, slugs, async (tx) => {
    const placeholders = isUnknown
      ? await tx
          .insert(destinations)
          .values({ slug, name: slug, team: 'default' })
          .onConflictDoNothing()
          .returning()
      : [];
    const locks = await lockDestinations(tx, slugs);
    const locked = lockOf(locks, slug);
    const { fileName } = await lockImport(tx, actor, importId);
    const statuses = new Map<Locked, RowStatus[]>();
    for (const at of locks) {
      const own = reports.filter(({ destination }) => destination === at.destination.slug);
      if (own.length === 0) continue;
      // Rows that follow a merge are counted, and recorded, for the team that gets them.
      const home = at.destination.slug === locked.destination.mergedInto ? at : locked;
      statuses.set(home, [...(statuses.get(home) ?? []), ...(await storeRows(ctx, at, own))]);
    }
    const firsts = [];
    for (const [at, own] of statuses) {
      if (await addToCounts(at, importId, countStatuses(own))) firsts.push(at.destination);
    }

    for (const placeholder of placeholders) {
      const details = { placeholder: true };
      await recordAudit(tx, actor, {
        action: 'destination.created',
        ...auditSubject(placeholder),
        details,
      });
    }
    for (const destination of firsts) {
      const details = { importId: id, fileName };
      await recordAudit(tx, actor, {
        action: 'import.started',
        ...auditSubject(destination),
        details,
      });
    }
    const counts = countStatuses([...statuses.values()].flat());
    return { ...describePlace(locked.destination, reports), counts };
  });
}

/** Stores every report in the request or none. */
export function addImportedReports(
  ctx: Context,
  actor: Actor,
  id: string,
  request: Uint8Array,
): Promise<ImportedReports> {
  return despiteRemoval(() => storeRequest(ctx, actor, id, request));
}
