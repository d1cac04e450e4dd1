import { pgTable, text } from 'drizzle-orm/pg-core';
import { teams } from './access';

export const traceLinks = pgTable('trace_links', {
  slug: text().primaryKey(),
  name: text().notNull(),
  /** A template, as `fillTemplate` takes it. */
  url: text().notNull(),
  /** Null for all teams. */
  team: text().references(() => teams.slug),
});
export type TraceLinkRow = typeof traceLinks.$inferSelect;
