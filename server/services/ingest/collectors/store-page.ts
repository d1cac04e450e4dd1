import type { Transaction } from '@/db/database';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { ReportResult } from '@/domain/events/replies';
import type { Report } from '@/domain/events/report';
import { isRedacted } from '@/domain/payloads/header';
import { keepWithheld } from '../../destinations/brokers/withheld';
import { lockDestinations, type Locked } from '../../destinations/lock';
import { findByReference, referenceKey } from '../../lifecycle/items/reference';
import { idsOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { planByKeys } from '../../platform/statistics';
import { storeReports } from '../reports/store-reports';
import { recordQueue } from './collected-from';
import { dateDeaths } from './date-deaths';
import type { Identified } from './identify';
import { underLease, type Lease } from './lease';
import type { MarkedPage } from './leave';
import { dropReadBefore } from './log-records';
import { writeMarks } from './marks';
import { matchSends } from './match-sends';
import { saveProgress } from './progress';
import { writeReceipts } from './receipts';
import { reopenGivenBack } from './sort-marked';

/**
 * What is never removed may be read again, and with no date that would pass for a new failure. So it
 * takes the date that its item was given at first.
 */
async function dateRepeats(locked: Locked, reports: Report[]): Promise<Report[]> {
  const isUndated = ({ failure }: Report): boolean =>
    failure.firstAttemptAt === null && failure.lastAttemptAt === null;
  const references = reports.filter(isUndated).map(({ event }) => event);
  if (references.length === 0) return reports;
  const known = await findByReference(locked, references);
  return reports.map((report) => {
    const item = isUndated(report) ? known.get(referenceKey(report.event)) : undefined;
    if (!item) return report;
    return { ...report, failure: { ...report.failure, lastAttemptAt: item.firstAttemptAt } };
  });
}

type ResultsAt = Map<Locked, Map<Report, ReportResult>>;

/** A replay is made from Nixie's copy, which may be about to be the only one. Gives each report's item. */
async function keepMessages(
  ctx: Context,
  tx: Transaction,
  { collector }: Lease,
  fresh: Identified[],
  resultsAt: ResultsAt,
): Promise<Map<Report, number>> {
  // A connection keeps its plan for a foreign key. Made while the store is small, that reads every item for each row.
  await planByKeys(tx);
  const itemOf = new Map<Report, number>();
  for (const [locked, results] of resultsAt) {
    const stored = fresh.flatMap(({ message: { headers }, report }) => {
      const result = results.get(report);
      if (!result) return [];
      const id = Number(result.id);
      itemOf.set(report, id);
      const hasWithheld = report.event.headers.some(isRedacted);
      return { id, headers, hasWithheld, isNew: result.status === 'created' };
    });
    await keepWithheld(
      ctx,
      locked,
      collector.slug,
      stored.filter(({ hasWithheld }) => hasWithheld),
    );
    await recordQueue(tx, collector, stored);
    await reopenGivenBack(locked, idsOf(stored.filter(({ isNew }) => !isNew)));
  }
  return itemOf;
}

/**
 * Commits a page with its cursor, or none of it. Gives the receipts to drop once the messages have
 * left their queue. Safe to repeat with the same page.
 */
export function storePage(
  ctx: Context,
  lease: Lease,
  page: Identified[],
  { cursor, missed, marks }: Pick<MarkedPage, 'cursor' | 'missed' | 'marks'>,
): Promise<number[]> {
  const { removes, isLog, replay } = BROKER_KINDS[lease.collector.kind];
  return underLease(ctx, lease, async (tx) => {
    const { fresh, receiptIds } = removes
      ? await writeReceipts(tx, lease.collector, page)
      : { fresh: isLog ? await dropReadBefore(tx, page) : page, receiptIds: [] };
    const reports = fresh.map(({ report }) => report);
    const slugs = reports.map(({ destination }) => destination);

    let count = 0;
    const resultsAt: ResultsAt = new Map();
    for (const locked of await lockDestinations(tx, slugs)) {
      const own = reports.filter(({ destination }) => destination === locked.destination.slug);
      const date = replay?.movesJob ? dateDeaths : dateRepeats;
      const dated = removes || isLog ? own : await date(locked, own);
      // Only a table hears of a replay that went by another way than its collector.
      const matched = replay ? dated : await matchSends(locked, dated);
      const results = await storeReports(ctx, locked, matched);
      count += [...results.values()].filter(
        ({ status }) => removes || isLog || status !== 'duplicate',
      ).length;
      resultsAt.set(locked, results);
    }
    const itemOf =
      removes || isLog ? await keepMessages(ctx, tx, lease, fresh, resultsAt) : undefined;
    const left = page.flatMap(({ message, report }) => {
      const mark = marks?.get(message);
      return mark ? { ...mark, deadLetterId: itemOf?.get(report) ?? null } : [];
    });
    await writeMarks(tx, lease.collector, left);
    await saveProgress(tx, lease, { cursor, missed }, count);
    return receiptIds;
  });
}
