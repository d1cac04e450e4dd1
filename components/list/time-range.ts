import { TIME_QUALIFIERS, TIME_RANGES, type TimeBasis } from '@/domain/queries/times';
import { valuesOf, withValues } from './filter';

export const BASES: { value: TimeBasis; label: string }[] = [
  { value: 'latest', label: 'Latest attempt' },
  { value: 'first', label: 'First failure' },
];

export interface TimeRange {
  basis: TimeBasis;
  from: string | null;
  to: string | null;
}

/** The range of a valid query, or an open one on the `preferred` basis. */
export function readRange(q: string, preferred: TimeBasis): TimeRange {
  const ranges = BASES.map(({ value: basis }) => ({
    basis,
    from: valuesOf(q, TIME_RANGES[basis].from)[0] ?? null,
    to: valuesOf(q, TIME_RANGES[basis].to)[0] ?? null,
  }));
  return ranges.find(({ from, to }) => from ?? to) ?? { basis: preferred, from: null, to: null };
}

/** The query with this range in place of any that it had. */
export function withRange(q: string, { basis, from, to }: TimeRange): string {
  const anyTime = TIME_QUALIFIERS.reduce((rest, qualifier) => withValues(rest, qualifier, []), q);
  const started = withValues(anyTime, TIME_RANGES[basis].from, from ? [from] : []);
  return withValues(started, TIME_RANGES[basis].to, to ? [to] : []);
}
