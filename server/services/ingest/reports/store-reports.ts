import { events } from '@/db/schema';
import type { ReportResult } from '@/domain/events/replies';
import type { Report } from '@/domain/events/report';
import type { Locked } from '../../destinations/lock';
import { secretMaskerOf } from '../../destinations/secrets';
import { concludeDeliveries } from '../../lifecycle/endings/conclude';
import { countReports } from '../../lifecycle/endings/count';
import { insertAttempts } from '../../lifecycle/items/history';
import { mergeReports, toAttempt } from '../../lifecycle/items/merge-reports';
import { openDeadLetters } from '../../lifecycle/items/open';
import { openForReports } from '../../lifecycle/items/received';
import { findByReference, referenceKey } from '../../lifecycle/items/reference';
import { takeIds } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { meanwhile } from '../../platform/together';
import { insertReportedEvents } from '../insert-events';

async function createFromReports(locked: Locked, reports: Report[]): Promise<number[]> {
  if (reports.length === 0) return [];
  const keys = await takeIds(locked.tx, events, 'key', reports.length);
  const openings = reports.map((report, index) => {
    const { source, id, type, time, orderingKey, headers, body } = report.event;
    const key = Number(keys[index]);
    return {
      event: { key, source, id, type, time, orderingKey, headers, body: body ?? new Uint8Array() },
      failure: toAttempt(locked, report, key, 0),
      stopReason: report.stopReason ?? ('reported' as const),
      movedFrom: report.mergedFrom,
    };
  });
  const failures = openings.map(({ failure }) => failure);
  const writes = [
    insertReportedEvents(
      locked.tx,
      openings.map(({ event }) => event),
    ),
    insertAttempts(locked, failures),
    countReports(locked, failures),
  ];
  return meanwhile(writes, () => openDeadLetters(locked, openings));
}

/** Stores reports for one destination. The lock is what makes one dead letter of concurrent ones. */
export async function storeReports(
  ctx: Context,
  locked: Locked,
  reports: Report[],
): Promise<Map<Report, ReportResult>> {
  const withoutSecrets = secretMaskerOf(ctx, locked.destination);
  for (const { failure } of reports) failure.message &&= withoutSecrets(failure.message);
  const known = await findByReference(
    locked,
    reports.map(({ event }) => event),
  );
  const firsts = new Map<string, Report>();
  for (const report of reports) {
    const key = referenceKey(report.event);
    if (!known.has(key) && !firsts.has(key)) firsts.set(key, report);
  }
  const ofReceived = await openForReports(locked, [...firsts.values()]);
  const fresh = [...firsts.values()].filter((report) => !ofReceived.has(report));
  const ids = await createFromReports(locked, fresh);
  const results = new Map<Report, ReportResult>(
    fresh.map((report, index) => [report, { id: String(ids[index]), status: 'created' }]),
  );

  const repeats = reports.filter((report) => !results.has(report));
  if (repeats.length === 0) return results;
  const items =
    firsts.size > 0
      ? await findByReference(
          locked,
          repeats.map(({ event }) => event),
        )
      : known;
  const pairs = repeats.flatMap((report) => {
    const item = items.get(referenceKey(report.event));
    if (!item) return [];
    if (report.mayBeLater && (item.lastSendAt ?? item.closedAt ?? item.batchId) !== null)
      report.failure = { ...report.failure, firstAttemptAt: null, lastAttemptAt: null };
    return [{ report, item }];
  });
  const merged = await mergeReports(locked, pairs);
  await concludeDeliveries(locked, merged.endings);
  for (const { report, item, status } of merged.results) {
    const isNew = ofReceived.has(report) && status !== 'conflict';
    results.set(report, { id: String(item.id), status: isNew ? 'created' : status });
  }
  return results;
}
