import { sql, type SQL } from 'drizzle-orm';
import { deadLetters, type DeadLetterRow } from '@/db/schema';
import type { Locked } from '../../destinations/lock';
import { rowsTable } from '../../platform/bulk';
import { selectRows } from '../../platform/rows';

export interface Reference {
  source: string;
  id: string;
}

export function referenceKey({ source, id }: Reference): string {
  return `${source}\0${id}`;
}

/**
 * The dead letter at this destination, if any, for the `id` and `source` of a row `r`. The planner takes a
 * destination that is new since the table was measured to be empty, and would read all of it for each row.
 */
export function itemOfRow(slug: string): SQL {
  return sql`(
    select * from (select * from dead_letters where (event_id, source) = (r.id, r.source) offset 0) namesakes
    where destination = ${slug})`;
}

/** This destination's dead letters for some events, by `referenceKey`. */
export async function findByReference(
  { tx, destination }: Locked,
  references: Reference[],
): Promise<Map<string, DeadLetterRow>> {
  // Key by key, since the planner would rather read a table of some thousands whole.
  const ids = sql`
    select (select id from ${itemOfRow(destination.slug)} item)
    from ${rowsTable(references, { id: 'text', source: 'text' })}`;
  const items = await selectRows(tx, deadLetters, sql`id = any(array_remove(array(${ids}), null))`);
  return new Map(
    items.map((item) => [referenceKey({ source: item.source, id: item.eventId }), item]),
  );
}
