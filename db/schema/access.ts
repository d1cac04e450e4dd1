import { index, integer, pgTable, text, unique, uuid, type AnyPgColumn } from 'drizzle-orm/pg-core';
import type { Role, ServiceScope, TokenAccess } from '../../domain/access/roles';
import { bytes, createdAt, instant } from './columns';

export const teams = pgTable('teams', {
  slug: text().primaryKey(),
  name: text().notNull(),
  createdAt: createdAt(),
});

export const users = pgTable(
  'users',
  {
    id: uuid().primaryKey().defaultRandom(),
    /** In lower case. */
    email: text().notNull().unique(),
    name: text().notNull(),
    passwordHash: text(),
    /** Raised when all their sessions are ended, so that a sign-in that is under way fails too. */
    sessionEpoch: integer().notNull().default(0),
    disabledAt: instant(),
    lastSignInAt: instant(),
    /** Who the person is at the sign-in provider. Someone who is linked has no password or invite. */
    ssoIssuer: text(),
    ssoSubject: text(),
    /** Of the token in their unused link for choosing a password. */
    inviteSha256: bytes().unique('users_invite_once'),
    inviteExpiresAt: instant(),
    createdAt: createdAt(),
  },
  (table) => [unique('users_linked_once').on(table.ssoIssuer, table.ssoSubject)],
);

/** A sign-in cookie works only while its row is here. */
export const sessions = pgTable(
  'sessions',
  {
    id: uuid().primaryKey(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    beganAt: instant().notNull(),
  },
  (table) => [index('sessions_by_user').on(table.userId)],
);

export const grants = pgTable(
  'grants',
  {
    userId: uuid()
      .notNull()
      .references(() => users.id),
    role: text().$type<Role>().notNull(),
    team: text().references(() => teams.slug),
  },
  (table) => [unique('grants_once').on(table.userId, table.role, table.team).nullsNotDistinct()],
);

export const tokens = pgTable('tokens', {
  id: uuid().primaryKey().defaultRandom(),
  name: text().notNull(),
  sha256: bytes().notNull().unique(),
  /** The token's first characters, to tell it by. */
  hint: text().notNull(),
  /** Whose token it is, or who made a service token. */
  userId: uuid()
    .notNull()
    .references(() => users.id),
  /** Null for a personal token, which acts with its person's roles. */
  scopes: text().array().$type<ServiceScope[]>(),
  destination: text(),
  /** With `destinations`, what a personal token is narrowed to. */
  access: text().$type<TokenAccess>().notNull().default('full'),
  destinations: text().array(),
  /** The token that was used to make this one, which it cannot outlive. */
  parentId: uuid().references((): AnyPgColumn => tokens.id),
  expiresAt: instant(),
  lastUsedAt: instant(),
  revokedAt: instant(),
  createdAt: createdAt(),
});

export const signInFailures = pgTable('sign_in_failures', {
  key: text().primaryKey(),
  count: integer().notNull(),
  lastAt: instant().notNull(),
});

/** Single facts about this store, such as the check value of its secret. */
export const storeFacts = pgTable('store_facts', {
  name: text().primaryKey(),
  value: text().notNull(),
});
