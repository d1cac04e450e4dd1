import { sql } from 'drizzle-orm';
import {
  boolean,
  check,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  uuid,
} from 'drizzle-orm/pg-core';
import type { ChannelKind } from '../../domain/setup/alert-channel';
import type { EmailSettings } from '../../domain/setup/replies';
import type { AlertKind, AlertState, IncidentKind, RaisedKind } from '../../domain/triage/alert';
import type { AlertContent } from '../../domain/triage/replies';
import { teams } from './access';
import { createdAt, instant, jsonText, rowId, sealed, serialId } from './columns';

/** Whoever writes a channel's alerts, but for a claim, locks its row first. */
export const alertChannels = pgTable('alert_channels', {
  /** Unlike the slug, never used again, so that a new channel inherits nothing. */
  id: serialId(),
  slug: text().notNull().unique(),
  kind: text().$type<ChannelKind>().notNull(),
  /** Null for all teams. */
  team: text().references(() => teams.slug),
  alerts: text().array().$type<AlertKind[]>().notNull(),
  disabled: boolean().notNull().default(false),
  /** `ChannelTarget`, encrypted. The two columns after it are what may be shown of it. */
  target: sealed('alert channel').notNull(),
  address: text().notNull(),
  email: jsonText<EmailSettings>(),
  lastSuccessAt: instant(),
  failingSince: instant(),
  error: text(),
  createdAt: createdAt(),
});
export type AlertChannelRow = typeof alertChannels.$inferSelect;

/**
 * What has happened and is not yet in an alert. It has no unique key and no foreign key, so that the
 * change which adds a row can never wait for the worker, or fail because a channel was removed.
 */
export const alertCauses = pgTable(
  'alert_causes',
  {
    id: serialId(),
    channelId: rowId().notNull(),
    kind: text().$type<RaisedKind>().notNull(),
    team: text().notNull(),
    /** The destination or collector. Causes with one topic go in one alert. */
    topic: text().notNull(),
    /** The id of a group or batch, or a collector's slug. */
    subject: text().notNull(),
    /** The name of the person who did it. */
    actor: text(),
    /** Set once it has had to wait out the quiet after an earlier alert. */
    followsUp: boolean().notNull().default(false),
    dueAt: instant().notNull(),
  },
  (table) => [index('alert_causes_due').on(table.channelId, table.dueAt)],
);

export const alerts = pgTable(
  'alerts',
  {
    id: serialId(),
    /** What the receiver knows it by. */
    publicId: uuid().notNull().defaultRandom(),
    channelId: rowId()
      .notNull()
      .references(() => alertChannels.id, { onDelete: 'cascade' }),
    kind: text().$type<AlertKind>().notNull(),
    /** Empty for the end of a test at a channel for all teams. */
    team: text().notNull(),
    topics: text().array().notNull(),
    /** Until then, the channel gets no other alert of this kind and team on these topics. */
    quietUntil: instant().notNull(),
    content: jsonText<AlertContent>().notNull(),
    incidentKey: uuid(),
    state: text().$type<AlertState>().notNull().default('waiting'),
    /** When it may next be claimed: after a retry's wait, or once its claim has expired. */
    dueAt: createdAt(),
    claimToken: uuid(),
    attemptCount: integer().notNull().default(0),
    /** The recipients who have it, once a mail server has taken it for only some. */
    mailedTo: text().array(),
    error: text(),
    createdAt: createdAt(),
    endedAt: instant(),
  },
  (table) => [
    index('alerts_waiting')
      .on(table.channelId, table.id)
      .where(sql`state = 'waiting'`),
    index('alerts_quiet').on(table.channelId, table.quietUntil),
    index('alerts_of_incident').on(table.incidentKey),
    check('alerts_ended', sql`(state = 'waiting') = (ended_at is null)`),
  ],
);
export type AlertRow = typeof alerts.$inferSelect;

/** A row for each subject of each open incident. It has no unique or foreign key, for the reason that `alertCauses` has none. */
export const alertIncidents = pgTable(
  'alert_incidents',
  {
    id: serialId(),
    key: uuid().notNull(),
    channelId: rowId().notNull(),
    kind: text().$type<IncidentKind>().notNull(),
    team: text().notNull(),
    subject: text().notNull(),
    /** Since when this subject has been found well at every look. */
    wellSince: instant(),
  },
  (table) => [
    index('alert_incidents_by_key').on(table.key, table.subject),
    index('alert_incidents_by_subject').on(table.subject),
  ],
);

/** The conditions that only time brings about, and that held when they were last looked for. */
export const alertConditions = pgTable(
  'alert_conditions',
  {
    kind: text().$type<AlertKind>().notNull(),
    team: text().notNull(),
    subject: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.team, table.subject] })],
);
