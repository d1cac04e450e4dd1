import { sql } from 'drizzle-orm';
import { bigint, customType, pgEnum, timestamp } from 'drizzle-orm/pg-core';
import { SENSITIVITIES } from '../../domain/delivery-policy';

/** The database's clock, which every process shares. */
export const NOW = sql`nixie_now()`;

export const bytes = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

/** JSON kept as text, because `jsonb` refuses NUL and lone surrogates and reorders keys. */
export function jsonText<Value>() {
  return customType<{ data: Value; driverData: string }>({
    dataType: () => 'text',
    toDriver: (value) => JSON.stringify(value),
    fromDriver: (stored) => JSON.parse(stored) as Value,
  })();
}

/** Milliseconds only: a JavaScript date would drop anything finer, and cursors would miss rows. */
export function instant() {
  return timestamp({ withTimezone: true, precision: 3 });
}

export function createdAt() {
  return instant().notNull().default(NOW);
}

export function rowId() {
  return bigint({ mode: 'number' });
}

export function serialId() {
  return rowId().primaryKey().generatedByDefaultAsIdentity();
}

export const sensitivity = pgEnum('sensitivity', SENSITIVITIES);
