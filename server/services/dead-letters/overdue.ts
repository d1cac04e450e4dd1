import { sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import { deadLetters, NOW } from '@/db/schema';

/** An open item first tried before this instant is overdue. Null with no response time. */
export function overdueBefore(destination: SQLWrapper, now: SQLWrapper = NOW): SQL {
  return sql`(select ${now} - o.response_time_ms * interval '1 millisecond'
    from destinations o where o.slug = ${destination})`;
}

/** Of a `dead_letters` row. Never null, so that it can be negated. */
export function isOverdue(now: SQLWrapper = NOW): SQL<boolean> {
  return sql<boolean>`(${deadLetters}.state = 'open' and exists (
    select from destinations o
    where o.slug = ${deadLetters}.destination
      and ${deadLetters}.first_attempt_at < ${now} - o.response_time_ms * interval '1 millisecond'))`;
}
