import { and, gt, lte, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { auditRecords, type AuditRow } from '@/db/schema';
import {
  requireAbilityAnywhere,
  requireUser,
  teamsWith,
  type Actor,
} from '@/domain/access/abilities';
import { destinationsOf } from '@/domain/access/limits';
import {
  BUNDLE_FORMAT,
  BUNDLE_VERSION,
  type BundleHeader,
  type ItemEvidence,
} from '@/domain/audit/evidence';
import { exportAuditSchema, type AuditFilter } from '@/domain/audit/query';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { parseInput } from '@/domain/common/input';
import { spendOrRefuse } from '../../audit/allowance';
import { findItemsOfEvent, matchRecords } from '../../audit/list';
import { recordAudit, toAuditRecord } from '../../audit/record';
import { PAGE_SIZE, readHead, STORED_COLUMNS } from '../../audit/walk';
import { writeBundle } from '../../audit/write-bundle';
import { toByteStream } from '../../platform/byte-stream';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { streamCsv, type CsvCell } from '../../platform/csv';
import { loadItemEvidence } from './item-evidence';

export interface AuditExport {
  stream: ReadableStream<Uint8Array>;
  type: string;
  name: string;
}

const COLUMNS = [
  'seq',
  'at',
  'actorName',
  'actorEmail',
  'actorRoles',
  'actorToken',
  'action',
  'summary',
  'reason',
  'team',
  'destination',
  'deadLetterId',
  'batchId',
  'sensitivity',
  'details',
  'policy',
  'hash',
] as const;
type CsvRow = Record<(typeof COLUMNS)[number], CsvCell>;

function toCsvRow(row: AuditRow): CsvRow {
  const record = toAuditRecord(row);
  const { name, email, roles = [], token } = record.actor;
  return {
    ...record,
    actorName: name,
    actorEmail: email,
    actorRoles: roles.map(({ role, team }) => (team ? `${role} in ${team}` : role)).join(', '),
    actorToken: token,
    summary: describeAuditRecord(record),
    details: JSON.stringify(record.details),
    policy: record.policy && JSON.stringify(record.policy),
  };
}

async function* readCsvRows(db: Queryable, where: SQL | undefined): AsyncGenerator<CsvRow> {
  const head = await readHead(db);
  let rows: AuditRow[] = [];
  do {
    rows = await db
      .select(STORED_COLUMNS)
      .from(auditRecords)
      .where(and(where, gt(auditRecords.seq, rows.at(-1)?.seq ?? 0), lte(auditRecords.seq, head)))
      .orderBy(auditRecords.seq)
      .limit(PAGE_SIZE);
    yield* rows.map(toCsvRow);
  } while (rows.length === PAGE_SIZE);
}

const ITEM_COLUMNS = ['eventSource', 'eventId', 'itemOutcome'] as const;

/** Names the event in each row, and in a batch's rows what became of the item there. */
async function* addItem(
  rows: AsyncGenerator<CsvRow>,
  { event, batches }: ItemEvidence,
): AsyncGenerator<CsvRow & Record<(typeof ITEM_COLUMNS)[number], CsvCell>> {
  const outcomes = new Map<CsvCell, string>(batches.map((one) => [one.batchId, one.outcome]));
  for await (const row of rows) {
    const itemOutcome = outcomes.get(row.batchId) ?? null;
    yield { ...row, eventSource: event.source, eventId: event.id, itemOutcome };
  }
}

function describeFilter(filter: AuditFilter): Record<string, string> {
  const toText = (value: unknown): string =>
    value instanceof Date ? value.toISOString() : String(value);
  const given = Object.entries(filter).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, toText(value)]));
}

async function findOnlyItem(
  db: Queryable,
  { deadLetterId, eventId }: AuditFilter,
): Promise<number | undefined> {
  if (deadLetterId || !eventId) return deadLetterId;
  const ids = await findItemsOfEvent(db, eventId);
  return ids.length === 1 ? ids[0] : undefined;
}

/** The export is recorded before its first byte leaves, so it holds its own record. */
export async function exportAudit(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<AuditExport> {
  requireAbilityAnywhere(actor, 'audit');
  const { email } = requireUser(actor);
  const { format, ...filter } = parseInput(exportAuditSchema, input);
  const teams = teamsWith(actor, 'audit');
  // Named as a filter, so that the bundle does not pass for the whole trail.
  const narrowed = destinationsOf(actor)?.join();
  const details = {
    format,
    filter: { ...(narrowed && { destination: narrowed }), ...describeFilter(filter) },
  };
  // What is no dead letter's event id may be a payload value that was tried as one.
  const isUnknown = filter.eventId && (await findItemsOfEvent(ctx.db, filter.eventId)).length === 0;
  const recorded = isUnknown ? { format, filter: { ...details.filter, eventId: '…' } } : details;
  await ctx.db.transaction(async (tx) => {
    await spendOrRefuse(tx, actor, 'exports');
    for (const team of teams === 'all' ? [null] : new Set(teams)) {
      await recordAudit(tx, actor, { action: 'audit.exported', team, details: recorded });
    }
  });

  const where = await matchRecords(ctx.db, actor, filter);
  const itemId = await findOnlyItem(ctx.db, filter);
  const item = itemId ? await loadItemEvidence(ctx.db, actor, itemId) : undefined;
  const exportedAt = (await readClock(ctx.db)).toISOString();
  const name = `nixie-audit-${exportedAt.replace(/[-:]|\.\d+/g, '')}`;
  if (format === 'csv') {
    const rows = readCsvRows(ctx.db, where);
    const stream = item
      ? streamCsv([...COLUMNS, ...ITEM_COLUMNS], addItem(rows, item))
      : streamCsv(COLUMNS, rows);
    return { stream, type: 'text/csv; charset=utf-8', name: `${name}.csv` };
  }
  const header: BundleHeader = {
    format: BUNDLE_FORMAT,
    version: BUNDLE_VERSION,
    url: ctx.url,
    exportedAt,
    exportedBy: email,
    teams,
    filter: details.filter,
    item,
  };
  const stream = toByteStream(writeBundle(ctx, header, where));
  return { stream, type: 'application/x-ndjson', name: `${name}.jsonl` };
}
