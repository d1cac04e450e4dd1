import { invalidField } from '../common/problem';

/** The qualifiers that bound each of an item's two times. */
export const TIME_RANGES = {
  latest: { from: 'after', to: 'before' },
  first: { from: 'first_after', to: 'first_before' },
} as const;
export type TimeBasis = keyof typeof TIME_RANGES;

export const TIME_QUALIFIERS = Object.values(TIME_RANGES).flatMap(({ from, to }) => [from, to]);

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const SPAN = /^(\d{1,6})([smhdw])$/;
/** ISO 8601 with or without its separators, and the form in which the console shows a time. */
const TIME =
  /^(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(\.\d{1,30})?)?)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?)$/i;
const LATEST_MS = Date.UTC(9999, 11, 31, 23, 59, 59, 999);
const TIME_HELP = 'Use a time such as 2026-03-01T10:00Z, a date, or a span such as 30m or 7d';

export function isTimeQualifier(qualifier: string | null): boolean {
  return TIME_QUALIFIERS.some((known) => known === qualifier);
}

/** Whether a value counts back from the present. */
export function isSpan(value: string): boolean {
  return SPAN.test(value);
}

function readTime(value: string): Date | null {
  const parts = TIME.exec(/^\d{4}-\d\d-\d\d$/.test(value) ? `${value}T00Z` : value);
  if (!parts) return null;
  const [, year, month, day, hour, minute = '00', second = '00', fraction = '', ...zone] = parts;
  const [sign = '+', zoneHours = '0', zoneMinutes = '00'] = zone;
  const clock = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  // `Date` would take 30 February for a day in March.
  if (!new Date(`${clock}Z`).toJSON()?.startsWith(clock)) return null;
  const ms = Date.parse(`${clock}${fraction}${sign}${zoneHours.padStart(2, '0')}:${zoneMinutes}`);
  return ms >= 0 && ms <= LATEST_MS ? new Date(ms) : null;
}

/** A time with no zone is refused, since it would mean another instant to each reader. */
export function findTimeFault(value: string): string | null {
  if (isSpan(value) || readTime(value)) return null;
  return readTime(`${value}Z`) ? `Use a time with its zone, such as ${value}Z for UTC` : TIME_HELP;
}

/** The instant that the value of a time qualifier names. A span counts back from `now`. */
export function resolveInstant(value: string, now: Date): Date {
  const [, count, unit] = SPAN.exec(value) ?? [];
  if (unit) {
    const spanMs = Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS];
    return new Date(Math.max(0, now.getTime() - spanMs));
  }
  const instant = readTime(value);
  if (!instant) throw invalidField('q', TIME_HELP);
  return instant;
}
