import { sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import type { BatchRow, DeadLetterRow } from '@/db/schema';

/*
 * An item's corrections form a stack. An undo pops it: it marks the top one undone, and writes the
 * bytes of the one beneath as a new revision. So history only grows, and the stack can still be read.
 */

/** The corrections that are in force on a dead letter, as `c`. */
export function correctionsOn(id: SQLWrapper): SQL {
  return sql`revisions c where c.dead_letter_id = ${id} and c.restores is null and c.undone_by is null`;
}

/** The same for the dead letter `d`. */
export const correctionsInForce = correctionsOn(sql`d.id`);

/** The revision of `d` that first had the bytes of this one. */
export function originOf(revision: SQL): SQL {
  return sql`coalesce((select o.restores from revisions o
    where o.dead_letter_id = d.id and o.revision = ${revision}), ${revision})`;
}

/** The latest revision of `d` that has been sent or is on its way, or else 0. */
export const SENT_REVISION = sql`greatest(0,
  (select max(a.revision) from attempts a
    where a.event_key = d.event_key and a.destination = d.destination and a.origin = 'replay' and a.count > 0),
  (select revision from deliveries
    where (event_key, destination) = (d.event_key, d.destination) and state in ('sending', 'unconfirmed')))`;

export async function loadSentRevision(
  db: Queryable,
  { id, revision }: Pick<DeadLetterRow, 'id' | 'revision'>,
): Promise<number> {
  if (revision === 0) return 0;
  const [row] = await db.execute<{ sent: number }>(
    sql`select ${SENT_REVISION} as sent from dead_letters d where d.id = ${id}`,
  );
  return row?.sent ?? 0;
}

/**
 * The batch that has already applied this batch's steps to `d`, or null. Digests made either side of
 * a rotation of the secret differ, so the steps themselves are compared too.
 */
export function appliedBefore({ id, patchDigest }: Pick<BatchRow, 'id' | 'patchDigest'>): SQL {
  return sql`(select max(c.batch_id) from ${correctionsInForce}
    and ((select patch_digest from batches where id = c.batch_id) = ${patchDigest}
      or exists (select from corrections earlier, corrections these
        where earlier.batch_id = c.batch_id and these.batch_id = ${id}
          and earlier.patch = these.patch and earlier.undoes is null and these.undoes is null)))`;
}

export interface UndoFacts {
  /** The latest correction in force, and the batch that wrote it. */
  top: number | null;
  topBatchId: number | null;
  /** What undoing it goes back to. */
  beneath: number;
  topWasSent: boolean;
}

/** Joins `UndoFacts` to the dead letter `d`, as `u`. */
export const undoFacts = sql`lateral (
  select top.revision as "top", top.batch_id::float8 as "topBatchId",
    coalesce((select max(c.revision) from ${correctionsInForce} and c.revision < top.revision), 0) as "beneath",
    top.revision is not null and exists (
      select from attempts a where a.event_key = d.event_key and a.destination = d.destination
        and a.count > 0 and a.revision >= top.revision and ${originOf(sql`a.revision`)} = top.revision
    ) as "topWasSent"
  from (select) one left join (
    select c.revision, c.batch_id from ${correctionsInForce} order by c.revision desc limit 1
  ) top on true
) u`;

export const ALREADY_SENT = 'This correction has been sent, so it can only be corrected again.';

/** What undoing one item's latest correction would do, or why it cannot be done. */
export async function findUndo(
  db: Queryable,
  item: Pick<DeadLetterRow, 'id' | 'revision'>,
): Promise<{ of: number; restores: number } | { refusal: string }> {
  const [facts] =
    item.revision === 0
      ? []
      : await db.execute<Pick<UndoFacts, keyof UndoFacts>>(
          sql`select u.* from dead_letters d cross join ${undoFacts} where d.id = ${item.id}`,
        );
  if (!facts || facts.top === null) return { refusal: 'There is no correction to undo.' };
  return facts.topWasSent ? { refusal: ALREADY_SENT } : { of: facts.top, restores: facts.beneath };
}
