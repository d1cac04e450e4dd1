import { sql, type SQL } from 'drizzle-orm';
import { SPAN_NAMES, SPANS, type Span } from '@/domain/overview';

/** When a span's oldest bucket begins. Buckets are aligned to the epoch. */
export function startOfSpan(span: Span, now: Date): Date {
  const { stepMs, buckets } = SPANS[span];
  return new Date((Math.floor(now.getTime() / stepMs) - buckets + 1) * stepMs);
}

/** For a lateral join, as `b(span, at)`: the bucket of an instant in each span that still shows it. */
export function bucketsOf(instant: SQL, now: Date): SQL {
  const spans = SPAN_NAMES.map(
    (span) =>
      sql`(${span}::text, ${SPANS[span].stepMs}::int, ${startOfSpan(span, now).toISOString()}::timestamptz)`,
  );
  return sql`lateral (
    select span, date_bin(step_ms * interval '1 ms', ${instant}, timestamptz 'epoch') as at
    from (values ${sql.join(spans, sql`, `)}) s(span, step_ms, start) where ${instant} >= start) b`;
}
