import { and, eq } from 'drizzle-orm';
import {
  attempts,
  conflicts,
  deliveries,
  events,
  revisions,
  type DeadLetterRow,
  type DeliveryRow,
} from '@/db/schema';
import type { Category } from '@/domain/causes/category';
import { classifyReport } from '@/domain/destinations/classify';
import type { ReportStatus } from '@/domain/events/replies';
import type { Report } from '@/domain/events/report';
import { isStoredAs, TEXT_GONE } from '@/domain/masking/text';
import type { Locked } from '../../destinations/lock';
import { insertRows, isAnyOf } from '../../platform/bulk';
import { sha256 } from '../../platform/hash';
import { markReopened, reopenItems } from '../state';
import { bringBack } from './bring-back';
import { OVERTAKEN, type Ending } from './ending';
import { loadFailedRevisions } from './failed-revision';
import {
  adoptCauses,
  countAttempt,
  insertAttempts,
  saveItems,
  type FailedAttempt,
  type NewAttempt,
} from './history';
import { raiseByReports, voidHolders } from './raise';
import { maskAfresh, reindexAll } from './reindex';

interface Repeat {
  report: Report;
  item: DeadLetterRow;
}

export function dateOf({ failure }: Report): Date | null {
  return failure.lastAttemptAt ?? failure.firstAttemptAt;
}

export function categoriseReport(
  { failure, stopReason }: Report,
  destination: Parameters<typeof classifyReport>[1],
): Category {
  const category = classifyReport(failure, destination);
  // A broker has error text only from a consumer that failed.
  const isConsumers = stopReason === 'collected' && failure.message && !failure.category;
  return category === 'unclassified' && isConsumers ? 'processing_error' : category;
}

/** An undated report is dated when it is stored. */
export function toAttempt(
  { destination, now }: Locked,
  report: Report,
  eventKey: number,
  revision: number,
): FailedAttempt {
  const { status, message, attempts: count, firstAttemptAt } = report.failure;
  return {
    eventKey,
    batchId: null,
    revision,
    origin: 'reported',
    at: dateOf(report) ?? now,
    durationMs: null,
    status,
    category: categoriseReport(report, destination),
    isCategoryStated: report.failure.category !== null,
    message,
    count: count ?? 1,
    firstAt: firstAttemptAt,
    rowKey: report.row?.key ?? report.place,
  };
}

/** Keeps each reported body that its item has never had. Gives the reports that carry one. */
async function keepConflicts({ tx }: Locked, repeats: Repeat[]): Promise<Set<Report>> {
  const ids = repeats.map(({ item }) => item.id);
  const keys = repeats.map(({ item }) => item.eventKey);
  const originals = await tx
    .select({ id: events.key, hash: events.sha256 })
    .from(events)
    .where(isAnyOf(events.key, keys));
  const corrections = await tx
    .select({ id: revisions.deadLetterId, hash: revisions.sha256 })
    .from(revisions)
    .where(isAnyOf(revisions.deadLetterId, ids));
  const others = await tx
    .select({ id: conflicts.deadLetterId, hash: conflicts.sha256 })
    .from(conflicts)
    .where(isAnyOf(conflicts.deadLetterId, ids));
  const name = (id: number, hash: Buffer): string => `${id} ${hash.toString('hex')}`;
  const setOf = (rows: typeof others): Set<string> =>
    new Set(rows.map(({ id, hash }) => name(id, hash)));
  const [isOriginal, isCorrection, isKept] = [setOf(originals), setOf(corrections), setOf(others)];

  const conflicting = new Set<Report>();
  const rows = [];
  for (const { report, item } of repeats) {
    const { body, headers } = report.event;
    if (body === null) continue;
    const hash = sha256(body);
    if (isOriginal.has(name(item.eventKey, hash)) || isCorrection.has(name(item.id, hash)))
      continue;
    conflicting.add(report);
    if (isKept.has(name(item.id, hash))) continue;
    isKept.add(name(item.id, hash));
    rows.push({ deadLetterId: item.id, headers, body, sha256: hash });
  }
  await insertRows(tx, conflicts, rows, {
    deadLetterId: 'bigint',
    headers: 'text',
    body: 'bytea',
    sha256: 'bytea',
  });
  return conflicting;
}

type EarlierReport = NewAttempt & { createdAt: Date };

function sameInstant(a: Date | null, b: Date | null): boolean {
  return a?.getTime() === b?.getTime();
}

/** Whether the sender is only repeating itself, as it will when it misses our reply. */
function isRepeated(
  repeat: Repeat,
  attempt: FailedAttempt,
  history: EarlierReport[],
  sendBegan: Date | null,
): boolean {
  if (repeat.report.place !== undefined) return false;
  const alike = history.filter(
    ({ status, message, count, firstAt }) =>
      status === attempt.status &&
      count === attempt.count &&
      sameInstant(firstAt, attempt.firstAt) &&
      isStoredAs(attempt.message, message),
  );
  if (dateOf(repeat.report)) return alike.some(({ at }) => sameInstant(at, attempt.at));
  // Undated, it may be a new failure of what was sent or resolved since the last one like it.
  const { state, lastSendAt } = repeat.item;
  if (state === 'resolved') return false;
  const since = state === 'discarded' ? lastSendAt : sendBegan;
  return alike.some(({ createdAt }) => since === null || createdAt > since);
}

/** Reports that start at one instant describe one run of tries, and their counts overlap. */
function countNewTries(attempt: FailedAttempt, history: EarlierReport[]): number {
  const sameRun = history.filter(
    ({ firstAt }) => firstAt !== null && sameInstant(firstAt, attempt.firstAt),
  );
  return Math.max(0, attempt.count - sameRun.reduce((most, { count }) => Math.max(most, count), 0));
}

/** Adds reports to the dead letters that already exist for their events. The caller concludes `endings`. */
export async function mergeReports(
  locked: Locked,
  repeats: Repeat[],
): Promise<{ results: (Repeat & { status: ReportStatus })[]; endings: Ending[] }> {
  const { tx, destination, now } = locked;
  const keys = repeats.map(({ item }) => item.eventKey);
  const raised = await raiseByReports(locked, repeats);
  const conflicting = await keepConflicts(locked, repeats);
  const underWay = await tx
    .select()
    .from(deliveries)
    .where(and(isAnyOf(deliveries.eventKey, keys), eq(deliveries.destination, destination.slug)));
  const deliveryOf = new Map(underWay.map((delivery) => [delivery.eventKey, delivery]));
  const historyOf = new Map<number, EarlierReport[]>(keys.map((key) => [key, []]));
  const reported = await tx
    .select()
    .from(attempts)
    .where(
      and(
        isAnyOf(attempts.eventKey, keys),
        eq(attempts.destination, destination.slug),
        eq(attempts.origin, 'reported'),
      ),
    );
  for (const attempt of reported) historyOf.get(attempt.eventKey)?.push(attempt);

  const revisionOf = await loadFailedRevisions(
    locked,
    repeats.map(({ item }) => item),
  );

  const added: NewAttempt[] = [];
  const reopened: number[] = [];
  const changed = new Set<DeadLetterRow>();
  const causes = new Map<DeadLetterRow, FailedAttempt>();
  const overtaken = new Set<DeliveryRow>();

  function merge(repeat: Repeat): ReportStatus {
    const { report, item } = repeat;
    const attempt = toAttempt(locked, report, item.eventKey, revisionOf(item, report));
    const history = historyOf.get(item.eventKey) ?? [];
    const delivery = deliveryOf.get(item.eventKey);
    const sendBegan = delivery?.sentAt ?? item.lastSendAt ?? item.closedAt;
    if (report.alreadyCounted || isRepeated(repeat, attempt, history, sendBegan))
      return 'duplicate';

    const followsSend = dateOf(report) === null || sendBegan === null || attempt.at > sendBegan;
    const staysClosed = item.state === 'discarded' || (item.state === 'resolved' && !followsSend);
    // Error text may repeat the body, and nobody will work on this item again.
    if (staysClosed && item.bodyGone?.cause === 'erased') attempt.message &&= TEXT_GONE;
    if (attempt.at >= item.lastAttemptAt && followsSend) causes.set(item, attempt);
    const tries = countNewTries(attempt, history) - (report.includesSend ? 1 : 0);
    countAttempt(item, attempt, Math.max(0, tries));
    history.push({ ...attempt, createdAt: now });
    added.push(attempt);
    changed.add(item);
    if (!followsSend) return 'duplicate';

    if (delivery?.state === 'sending' || delivery?.state === 'unconfirmed') overtaken.add(delivery);
    if (item.state === 'unconfirmed') return 'reopened';
    if (item.state !== 'resolved') return 'duplicate';
    markReopened(item);
    reopened.push(item.id);
    item.stopReason = report.stopReason ?? 'reported';
    causes.set(item, attempt);
    return 'reopened';
  }

  const results = repeats.map((repeat) => {
    const status = merge(repeat);
    if (!conflicting.has(repeat.report)) return { ...repeat, status };
    repeat.item.conflict = true;
    changed.add(repeat.item);
    return { ...repeat, status: 'conflict' as const };
  });

  const whole = await bringBack(locked, repeats, changed);
  await insertAttempts(locked, added);
  await adoptCauses(locked, causes);
  await saveItems(locked, [...changed]);
  await reopenItems(locked, reopened);
  await maskAfresh(locked, [
    ...raised,
    ...results.filter(({ status }) => status === 'conflict').map(({ item }) => item),
  ]);
  await reindexAll(locked, whole);
  await voidHolders(locked, raised);
  return { results, endings: await overtake(locked, [...overtaken]) };
}

/** A failure reported after a send began beats that send's success, whenever the success comes. */
async function overtake(locked: Locked, underWay: DeliveryRow[]): Promise<Ending[]> {
  const sending = underWay.filter(({ state }) => state === 'sending').map(({ id }) => id);
  if (sending.length > 0)
    await locked.tx
      .update(deliveries)
      .set({ overtakenBy: 'report' })
      .where(isAnyOf(deliveries.id, sending));
  const accepted = underWay.filter(({ state }) => state === 'unconfirmed');
  return accepted.map((delivery) => ({ delivery, ...OVERTAKEN }));
}
