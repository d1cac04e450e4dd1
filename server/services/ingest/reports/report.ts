import { inArray, sql } from 'drizzle-orm';
import { destinations } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import { MAX_BODY_BYTES, MAX_REPORTS_PER_CALL } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import type { ReportResult } from '@/domain/events/replies';
import { parseReports, type Report } from '@/domain/events/report';
import { recordAudit } from '../../audit/record';
import { lockDestinations, NoDestination, transactionFor } from '../../destinations/lock';
import { perContext, type Context } from '../../platform/context';
import { createGroupCommit } from '../../platform/group-commit';
import { createSharedRead } from '../../platform/shared-read';
import { followMerges } from './follow-merges';
import { followMoves, hasMovesFrom } from './follow-moves';
import { storeReports } from './store-reports';

interface Job {
  actor: Actor;
  reports: Report[];
  sizeBytes: number;
  /** The destinations that it names, sorted. */
  slugs: string[];
  unknownSlugs: string[];
}

/** Checked before the request is read, so that a caller who cannot report costs nothing. */
export function requireReporter(actor: Actor): void {
  if (actor.kind !== 'service') return requireAbilityAnywhere(actor, 'operate');
  if (!actor.scopes.includes('report'))
    throw new Problem('forbidden', 'This token cannot report failures.');
}

const readerOf = perContext((ctx) =>
  createSharedRead((slugs) =>
    ctx.db
      .select({
        slug: destinations.slug,
        team: destinations.team,
        url: destinations.url,
        hasMoves: sql<boolean>`merged_into is not null or ${hasMovesFrom(sql`destinations.slug`)}`,
      })
      .from(destinations)
      .where(inArray(destinations.slug, slugs.split(','))),
  ),
);

/** Gives the slugs that name no destination yet, and says whether items were moved out of any. */
export async function permitDestinations(
  ctx: Context,
  actor: Actor,
  slugs: string[],
): Promise<{ unknownSlugs: string[]; hasMoves: boolean }> {
  const known = await readerOf(ctx)(slugs.join());
  if (actor.kind !== 'service') {
    for (const slug of slugs) requireReach(actor, slug);
    // Anyone who can report may go on reporting to a placeholder, whose team is only a guess.
    for (const { team, url } of known) if (url !== null) requireAbility(actor, 'operate', team);
  } else if (actor.destination !== null && slugs.some((slug) => slug !== actor.destination)) {
    throw new Problem('forbidden', `This token reports only for ${actor.destination}.`);
  }
  return {
    unknownSlugs: slugs.filter((slug) => !known.some((destination) => destination.slug === slug)),
    hasMoves: known.some(({ hasMoves }) => hasMoves),
  };
}

export function slugsOf(reports: Report[]): string[] {
  return [...new Set(reports.map(({ destination }) => destination))].sort();
}

/** All of these jobs name the same destinations. */
async function commitReports(ctx: Context, jobs: Job[]): Promise<ReportResult[][]> {
  const reports = jobs.flatMap((job) => job.reports);
  const results = new Map<Report, ReportResult>();
  const slugs = jobs[0]?.slugs ?? [];
  await transactionFor(ctx, slugs, async (tx) => {
    const finder = jobs.find(({ unknownSlugs }) => unknownSlugs.length > 0);
    const placeholders = finder
      ? await tx
          .insert(destinations)
          .values(finder.unknownSlugs.map((slug) => ({ slug, name: slug, team: 'default' })))
          .onConflictDoNothing()
          .returning()
      : [];

    for (const locked of await lockDestinations(tx, slugs)) {
      const own = reports.filter(({ destination }) => destination === locked.destination.slug);
      for (const [report, result] of await storeReports(ctx, locked, own))
        results.set(report, result);
    }

    if (!finder) return;
    for (const { slug, team } of placeholders) {
      await recordAudit(tx, finder.actor, {
        action: 'destination.created',
        destination: slug,
        team,
        details: { placeholder: true },
      });
    }
  });
  return jobs.map((job) => job.reports.flatMap((report) => results.get(report) ?? []));
}

const committerOf = perContext((ctx) =>
  createGroupCommit((jobs: Job[]) => commitReports(ctx, jobs), {
    keyOf: ({ slugs }) => slugs.join(),
    shareOf: ({ reports, sizeBytes }) =>
      Math.max(reports.length / MAX_REPORTS_PER_CALL, sizeBytes / MAX_BODY_BYTES),
  }),
);

/** A destination that was known may be removed before its lock is won. A second try makes its placeholder. */
export function despiteRemoval<Result>(store: () => Promise<Result>): Promise<Result> {
  return store().catch((error: unknown) => {
    if (error instanceof NoDestination) return store();
    throw error;
  });
}

async function storeRequest(
  ctx: Context,
  actor: Actor,
  request: Uint8Array,
): Promise<ReportResult[]> {
  const reports = parseReports(request);
  if (reports.length === 0) return [];
  const { unknownSlugs, hasMoves } = await permitDestinations(ctx, actor, slugsOf(reports));
  if (hasMoves) await followMoves(ctx.db, reports);
  if (hasMoves) await followMerges(ctx.db, actor, reports);
  return committerOf(ctx)({
    actor,
    reports,
    sizeBytes: request.length,
    slugs: slugsOf(reports),
    unknownSlugs,
  });
}

/** Stores every report in the request or none, and returns only after the commit. */
export async function reportDeadLetters(
  ctx: Context,
  actor: Actor,
  request: Uint8Array,
): Promise<{ items: ReportResult[] }> {
  requireReporter(actor);
  return { items: await despiteRemoval(() => storeRequest(ctx, actor, request)) };
}
