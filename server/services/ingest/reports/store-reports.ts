import { sql } from 'drizzle-orm';
import { deadLetters, events } from '@/db/schema';
import { groupBy } from '@/domain/common/group-by';
import type { ReportResult } from '@/domain/events/replies';
import type { Report } from '@/domain/events/report';
import type { Locked } from '../../destinations/lock';
import { secretMaskerOf } from '../../destinations/secrets';
import { concludeDeliveries } from '../../lifecycle/endings/conclude';
import { countReports } from '../../lifecycle/endings/count';
import { insertAttempts } from '../../lifecycle/items/history';
import { mergeReports, toAttempt } from '../../lifecycle/items/merge-reports';
import { openDeadLetters } from '../../lifecycle/items/open';
import { openForReports, receivedOfRow } from '../../lifecycle/items/received';
import { findByReference, itemOfRow, referenceKey } from '../../lifecycle/items/reference';
import { nextId, rowsTable } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { meanwhile } from '../../platform/together';
import { insertReportedEvents } from '../insert-events';

type Results = Map<Report, ReportResult>;

/** The first report of each event. */
function listFirsts(reports: Report[]): Report[] {
  return [...groupBy(reports, ({ event }) => referenceKey(event)).values()].map(([first]) => first);
}

/** Finds the events that this destination has never seen, and takes an event key and an item id for each. */
async function findNew(
  { tx, destination: { slug } }: Locked,
  reports: Report[],
): Promise<{ report: Report; key: number; id: number }[]> {
  const references = reports.map(({ event: { id, source } }, place) => ({ id, source, place }));
  const [row] = await tx.execute<{ found: [number, number, number][] | null }>(sql`
    select json_agg(array[place, ${nextId(events, 'key')}, ${nextId(deadLetters, 'id')}]) as found
    from ${rowsTable(references, { id: 'text', source: 'text', place: 'int' })}
    where (select id from ${itemOfRow(slug)} item) is null
      and (select key from ${receivedOfRow(slug)} received limit 1) is null`);
  return (row?.found ?? []).map(([place, key, id]) => ({
    report: reports[place] as Report,
    key,
    id,
  }));
}

async function storeNew(locked: Locked, reports: Report[]): Promise<Results> {
  const fresh = await findNew(locked, listFirsts(reports));
  if (fresh.length === 0) return new Map();
  const openings = fresh.map(({ report, key }) => ({
    event: { ...report.event, key, body: report.event.body ?? new Uint8Array() },
    failure: toAttempt(locked, report, key, 0),
    stopReason: report.stopReason ?? ('reported' as const),
    movedFrom: report.mergedFrom,
  }));
  const failures = openings.map(({ failure }) => failure);
  const writes = [
    insertReportedEvents(
      locked.tx,
      openings.map(({ event }) => event),
    ),
    insertAttempts(locked, failures),
    countReports(locked, failures),
  ];
  const ids = fresh.map(({ id }) => id);
  await meanwhile(writes, () => openDeadLetters(locked, openings, ids));
  return new Map(fresh.map(({ report, id }) => [report, { id: String(id), status: 'created' }]));
}

/** For events that have an item here, or that an endpoint received for this destination. */
async function storeRepeats(locked: Locked, reports: Report[]): Promise<Results> {
  if (reports.length === 0) return new Map();
  const references = reports.map(({ event }) => event);
  const known = await findByReference(locked, references);
  const ofReceived = await openForReports(
    locked,
    listFirsts(reports).filter(({ event }) => !known.has(referenceKey(event))),
  );
  const items = ofReceived.size > 0 ? await findByReference(locked, references) : known;
  const pairs = reports.map((report) => {
    const item = items.get(referenceKey(report.event));
    if (!item) throw new Error('A reported event went while its destination was locked.');
    if (report.mayBeLater && (item.lastSendAt ?? item.closedAt ?? item.batchId) !== null)
      report.failure = { ...report.failure, firstAttemptAt: null, lastAttemptAt: null };
    return { report, item };
  });
  const merged = await mergeReports(locked, pairs);
  await concludeDeliveries(locked, merged.endings);
  return new Map(
    merged.results.map(({ report, item, status }) => {
      const isNew = ofReceived.has(report) && status !== 'conflict';
      return [report, { id: String(item.id), status: isNew ? 'created' : status }];
    }),
  );
}

/** Stores reports for one destination. The lock is what makes one dead letter of concurrent ones. */
export async function storeReports(
  ctx: Context,
  locked: Locked,
  reports: Report[],
): Promise<Results> {
  const withoutSecrets = secretMaskerOf(ctx, locked.destination);
  for (const { failure } of reports) failure.message &&= withoutSecrets(failure.message);
  const created = await storeNew(locked, reports);
  const repeats = reports.filter((report) => !created.has(report));
  return new Map([...created, ...(await storeRepeats(locked, repeats))]);
}
