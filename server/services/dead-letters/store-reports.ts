import { sql } from 'drizzle-orm';
import { deadLetters, events, type DeadLetterRow } from '@/db/schema';
import type { ReportStatus } from '@/domain/dead-letter';
import type { Report } from '@/domain/report';
import { rowsTable, withNewIds } from '../bulk';
import type { Locked } from '../destinations/lock';
import { insertEvents } from '../events/insert';
import { countReports } from '../overview/count';
import { insertAttempts } from './history';
import { mergeReports, toAttempt } from './merge-reports';
import { openDeadLetters } from './open';

export interface ReportResult {
  id: string;
  status: ReportStatus;
}

interface Reference {
  source: string;
  id: string;
}

export function referenceKey({ source, id }: Reference): string {
  return `${source}\0${id}`;
}

/** This destination's dead letters for some events, by `referenceKey`. */
export async function findByReference(
  { tx, destination }: Locked,
  references: Reference[],
): Promise<Map<string, DeadLetterRow>> {
  const items = await tx.select().from(deadLetters).where(sql`
    (${deadLetters.eventId}, ${deadLetters.source}, ${deadLetters.destination}) in (
      select r.id, r.source, ${destination.slug}::text from ${rowsTable(references, { id: 'text', source: 'text' })})`);
  return new Map(
    items.map((item) => [referenceKey({ source: item.source, id: item.eventId }), item]),
  );
}

async function createFromReports(locked: Locked, reports: Report[]): Promise<number[]> {
  if (reports.length === 0) return [];
  const numbered = await withNewIds(locked.tx, events, 'key', reports);
  const openings = numbered.map(({ id: key, row: report }) => {
    const body = report.event.body ?? new Uint8Array();
    const event = { ...report.event, key, body, endpoint: null };
    return { event, failure: toAttempt(locked, report, key, 0), stopReason: 'reported' as const };
  });
  await insertEvents(
    locked.tx,
    openings.map(({ event }) => event),
  );
  const failures = openings.map(({ failure }) => failure);
  await insertAttempts(locked, failures);
  await countReports(locked, failures);
  return openDeadLetters(locked, openings);
}

/** Stores reports for one destination. The lock is what makes one dead letter of concurrent ones. */
export async function storeReports(
  locked: Locked,
  reports: Report[],
): Promise<Map<Report, ReportResult>> {
  const references = reports.map(({ event }) => event);
  let items = await findByReference(locked, references);
  const seen = new Set(items.keys());
  const fresh: Report[] = [];
  const repeats: Report[] = [];
  for (const report of reports) {
    const key = referenceKey(report.event);
    (seen.has(key) ? repeats : fresh).push(report);
    seen.add(key);
  }

  const ids = await createFromReports(locked, fresh);
  const results = new Map<Report, ReportResult>(
    fresh.map((report, index) => [report, { id: String(ids[index]), status: 'created' }]),
  );
  if (repeats.length === 0) return results;

  if (fresh.length > 0)
    items = await findByReference(
      locked,
      repeats.map(({ event }) => event),
    );
  const pairs = repeats.flatMap((report) => {
    const item = items.get(referenceKey(report.event));
    return item ? [{ report, item }] : [];
  });
  for (const { report, item, status } of await mergeReports(locked, pairs)) {
    results.set(report, { id: String(item.id), status });
  }
  return results;
}
