import { sql } from 'drizzle-orm';
import { deadLetters } from '@/db/schema';
import { correctionsOn } from '../lineage';

const IN_FORCE = sql`from ${correctionsOn(deadLetters.id)}`;

/** For a filter. The planner may start from the revisions, which are usually few. */
export const hasCorrection = sql`exists (select ${IN_FORCE})`;

/** For a column. It looks only at the revisions of the rows that are read. */
export const isCorrected = sql<boolean>`(${deadLetters.revision} > 0
  and coalesce((select true ${IN_FORCE} limit 1), false))`;
