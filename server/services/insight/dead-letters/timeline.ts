import { and, desc, eq, inArray, isNotNull, notInArray, or } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  attempts,
  auditRecords,
  batches,
  batchItems,
  type AttemptRow,
  type DeadLetterRow,
} from '@/db/schema';
import type { AuditAction } from '@/domain/audit/record';
import type { AttemptView } from '@/domain/events/replies';
import type { DeadLetterDetail, TimelineEntry } from '@/domain/triage/replies';
import { toAuditRecord } from '../../audit/record';
import { maskErrors, type Hidden } from '../../lifecycle/masks/tasks';
import { isAnyOf } from '../../platform/bulk';
import { toIso } from '../../platform/clock';
import { loadWaysIn } from './ways-in';

const MAX_ENTRIES = 300;

/** What a batch does to each item. Its pauses and changes of rate belong to the batch's own history. */
const BATCH_DECISIONS: AuditAction[] = [
  'batch.submitted',
  'batch.approved',
  'batch.approval_lapsed',
  'batch.rejected',
  'batch.cancelled',
  'batch.voided',
  'batch.expired',
];

/** These are for auditors, and would push the decisions out of a timeline. */
const NO_DECISIONS: AuditAction[] = [
  'dead_letter.viewed',
  'dead_letter.downloaded',
  'dead_letter.exported',
  'access.refused',
];

/** Within one millisecond, a decision comes before the attempt that it caused, and that before the outcome. */
const KIND_ORDER: TimelineEntry['kind'][] = ['decision', 'attempt', 'conflict', 'outcome'];

export async function toAttemptViews(
  db: Queryable,
  item: DeadLetterRow | null,
  rows: AttemptRow[],
  hidden: Hidden[],
): Promise<{ at: string; attempt: AttemptView }[]> {
  const messages = await maskErrors(
    hidden,
    rows.map(({ message }) => message),
  );
  const viaOf = item && (await loadWaysIn(db, item));
  return rows.map((row, index) => {
    const { at, origin, category, status, durationMs, count, revision } = row;
    return {
      at: at.toISOString(),
      attempt: {
        origin,
        category,
        status,
        message: messages[index] ?? null,
        durationMs,
        count,
        firstAt: toIso(row.firstAt),
        revision,
        batchId: row.batchId?.toString() ?? null,
        via: viaOf?.(row) ?? null,
      },
    };
  });
}

export async function loadTimeline(
  db: Queryable,
  item: DeadLetterRow,
  conflicts: DeadLetterDetail['conflicts'],
  hidden: Hidden[],
): Promise<Pick<DeadLetterDetail, 'timeline' | 'timelineCut'>> {
  const tries = await db
    .select()
    .from(attempts)
    .where(and(eq(attempts.eventKey, item.eventKey), eq(attempts.destination, item.destination)))
    .orderBy(desc(attempts.at), desc(attempts.id))
    .limit(MAX_ENTRIES + 1);
  const memberships = await db
    .select({ part: batchItems, action: batches.action })
    .from(batchItems)
    .innerJoin(batches, eq(batches.id, batchItems.batchId))
    .where(and(eq(batchItems.deadLetterId, item.id), isNotNull(batches.submittedAt)))
    .orderBy(desc(batches.id))
    .limit(MAX_ENTRIES + 1);
  const batchIds = memberships.map(({ part }) => part.batchId);
  const decisions = await db
    .select()
    .from(auditRecords)
    .where(
      or(
        and(eq(auditRecords.deadLetterId, item.id), notInArray(auditRecords.action, NO_DECISIONS)),
        and(isAnyOf(auditRecords.batchId, batchIds), inArray(auditRecords.action, BATCH_DECISIONS)),
      ),
    )
    .orderBy(desc(auditRecords.seq))
    .limit(MAX_ENTRIES + 1);

  const entries: TimelineEntry[] = [
    ...(await toAttemptViews(db, item, tries.reverse(), hidden)).map((entry) => ({
      kind: 'attempt' as const,
      ...entry,
    })),
    ...decisions.reverse().map((row) => ({
      kind: 'decision' as const,
      at: row.at.toISOString(),
      record: toAuditRecord(row),
    })),
    ...conflicts.map(({ id, reportedAt }) => ({
      kind: 'conflict' as const,
      at: reportedAt,
      conflictId: id,
    })),
    ...memberships.reverse().flatMap(({ part: { batchId, outcome, detail, settledAt }, action }) =>
      settledAt
        ? [
            {
              kind: 'outcome' as const,
              at: settledAt.toISOString(),
              batchId: String(batchId),
              action,
              outcome,
              detail,
            },
          ]
        : [],
    ),
  ];
  entries.sort(
    (a, b) => a.at.localeCompare(b.at) || KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind),
  );
  return { timeline: entries.slice(-MAX_ENTRIES), timelineCut: entries.length > MAX_ENTRIES };
}
