import { sql, type SQL } from 'drizzle-orm';

/** An event with no time of its own is placed by its first attempt. */
export function eventOrder(table: 'd' | 'earlier'): SQL {
  return sql.raw(`coalesce(${table}.event_time, ${table}.first_attempt_at)`);
}

/** The batch's items that are still to be acted on, as `i`, with their dead letters as `d`. */
export function waitingItems(batchId: number): SQL {
  return sql`batch_items i join dead_letters d
    on d.id = i.dead_letter_id and i.batch_id = ${batchId} and i.outcome = 'waiting'`;
}
