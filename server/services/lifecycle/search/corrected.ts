import { sql } from 'drizzle-orm';
import { deadLetters } from '@/db/schema';

const IN_FORCE = sql`from revisions c
  where c.dead_letter_id = ${deadLetters.id} and c.restores is null and c.undone_by is null`;

/** For a filter. The planner may start from the revisions, which are usually few. */
export const hasCorrection = sql`exists (select ${IN_FORCE})`;

/** For a column. It looks only at the revisions of the rows that are read. */
export const isCorrected = sql<boolean>`(${deadLetters.revision} > 0
  and coalesce((select true ${IN_FORCE} limit 1), false))`;
