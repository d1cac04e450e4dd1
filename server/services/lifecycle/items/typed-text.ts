import { and, desc, eq, inArray, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, destinations, events, NOW, reveals, type DeadLetterRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { sharesReveals } from '@/domain/access/limits';
import { highestSensitivity } from '@/domain/destinations/sensitivity-rules';
import { hidesAnything, type MaskPolicy } from '@/domain/masking/policy';
import { loadHidden, maskPolicyAt, maskPolicyOf, type ItemAccess } from '../masks/payload';
import { maskTypedText, type Hidden, type TypedForm } from '../masks/tasks';

/*
 * Notes and reasons are read by roles that see no payload, and go into the audit trail for good. To
 * see one come back masked confirms a guess at a value, so this is done only where a record of it
 * stays, or against items that the writer has revealed.
 */

const MAX_REVEALED = 20;
const MAX_SAMPLED = 100;
const MAX_SAMPLED_BYTES = 64 * 1024;

/** An item's reference, type and ordering key are shown to all, even where its body hides them. */
function shownOf(item: DeadLetterRow): (string | null)[] {
  return [item.eventId, item.source, item.eventType, item.orderingKey];
}

export type TypedMasker = (typed: string, form?: TypedForm) => Promise<string>;

export function maskTypedAbout(
  item: DeadLetterRow,
  hidden: Hidden | undefined,
  typed: string,
): Promise<string> {
  return maskTypedText(hidden ? [{ ...hidden, shown: shownOf(item) }] : [], typed);
}

/** For text about one item. */
export async function maskAboutItem(
  db: Queryable,
  { item, destination }: Pick<ItemAccess, 'item' | 'destination'>,
  typed: string,
): Promise<string> {
  return maskTypedAbout(item, (await loadHidden(db, destination, [item])).get(item.id), typed);
}

/** The dead letters that a text is about. */
export interface Subject {
  /** The condition that a dead letter is among them. */
  items: SQL;
  /** A query for the ids of the newest of them. Left out where no audit record will hold the text. */
  newest?: (limit: number) => SQL;
  /** The values that they are about to get, and that a policy hides. */
  coming?: (policy: MaskPolicy) => string[];
}

async function findRevealed(db: Queryable, writer: Actor, which: SQL): Promise<DeadLetterRow[]> {
  if (!sharesReveals(writer)) return [];
  const rows = await db
    .select({ item: deadLetters })
    .from(reveals)
    .innerJoin(deadLetters, eq(deadLetters.id, reveals.deadLetterId))
    .where(and(eq(reveals.userId, writer.id), which))
    .orderBy(desc(reveals.expiresAt))
    .limit(MAX_REVEALED);
  return rows.map(({ item }) => item);
}

async function findSample(db: Queryable, ids: SQL): Promise<DeadLetterRow[]> {
  const size = sql<number>`(select length(body) from ${events} where key = dead_letters.event_key)`;
  const rows = await db
    .select({ item: deadLetters, size })
    .from(deadLetters)
    .where(sql`${deadLetters.id} = any(array(${ids}))`)
    .orderBy(desc(deadLetters.lastAttemptAt), desc(deadLetters.id));
  return rows
    .filter((row, index) => index === 0 || row.size <= MAX_SAMPLED_BYTES)
    .map(({ item }) => item);
}

/** A value may be pasted from any item that the writer has revealed in the last day, whatever the text is about. */
async function findLatelyRevealed(db: Queryable, writer: Actor): Promise<DeadLetterRow[]> {
  if (!sharesReveals(writer)) return [];
  return findSample(
    db,
    sql`select dead_letter_id from reveals where user_id = ${writer.id} and expires_at > ${NOW} - interval '1 day'
      order by expires_at desc limit ${MAX_REVEALED}`,
  );
}

/** For text about many items. It knows those that the writer has revealed, and the newest few. */
export async function loadTypedMasker(
  db: Queryable,
  writer: Actor,
  { items: which, newest, coming }: Subject,
): Promise<TypedMasker> {
  const found = [
    ...(await findRevealed(db, writer, which)),
    ...(newest ? await findLatelyRevealed(db, writer) : []),
    ...(newest ? await findSample(db, newest(MAX_SAMPLED)) : []),
  ];
  const items = [...new Map(found.map((item) => [item.id, item])).values()];
  const slugs = [...new Set(items.map(({ destination }) => destination))];
  const places = await db.select().from(destinations).where(inArray(destinations.slug, slugs));
  const all: Parameters<typeof maskTypedText>[0] = [];
  for (const destination of places) {
    const own = items.filter((item) => item.destination === destination.slug);
    const hiddenOf = await loadHidden(db, destination, own);
    for (const item of own) {
      const hidden = hiddenOf.get(item.id);
      if (hidden) all.push({ ...hidden, shown: shownOf(item) });
    }
    const policies = own.map((item) => maskPolicyOf(destination, item));
    for (const policy of new Map(policies.map((one) => [JSON.stringify(one), one])).values())
      all.push({ policy, bodies: [], also: coming?.(policy) });
  }
  return (typed, form) => maskTypedText(all, typed, form);
}

/** Takes from each destination in turn, so that a busy one does not crowd out the rest. */
export function newestAt(slugs: string[], limit: number, which = sql`true`): SQL {
  return sql`select id from unnest(${sql.param(slugs)}::text[]) place, lateral (
      select id, owner, row_number() over (order by id desc) as turn from (
        select id, owner from dead_letters where destination = place order by id desc limit ${limit}) latest
    ) dead_letters
    where ${which} order by turn limit ${limit}`;
}

/** For a reason that goes on a destination's record. */
export async function maskAboutDestination<Typed extends string | undefined>(
  db: Queryable,
  writer: Actor,
  slug: string,
  typed: Typed,
): Promise<Typed | string> {
  if (!typed) return typed;
  const items = eq(deadLetters.destination, slug);
  const newest = (limit: number): SQL => newestAt([slug], limit);
  return (await loadTypedMasker(db, writer, { items, newest }))(typed);
}

/** For text that may be about any item of some teams, and goes on record. */
async function loadMaskerOfTeams(
  db: Queryable,
  writer: Actor,
  isAmong: (team: string) => boolean,
): Promise<TypedMasker> {
  const places = (await db.select().from(destinations))
    .filter((place) => hidesAnything(maskPolicyAt(place, highestSensitivity(place))))
    .map((place) => ({
      slug: place.slug,
      teams: [place, ...place.ownerRules].map(({ team }) => team).filter(isAmong),
    }))
    .filter(({ teams }) => teams.length > 0);
  const slugs = places.map(({ slug }) => slug);
  const isOwned = inArray(deadLetters.owner, [...new Set(places.flatMap(({ teams }) => teams))]);
  const newest = (limit: number): SQL => newestAt(slugs, limit, isOwned);
  return loadTypedMasker(db, writer, { items: sql`true`, newest });
}

/** For text that may be about anything. With a team it is on that team's record, and with none it is private. */
export function loadTeamMasker(
  db: Queryable,
  writer: Actor,
  team: string | null,
): Promise<TypedMasker> {
  return team === null
    ? loadTypedMasker(db, writer, { items: sql`true` })
    : loadMaskerOfTeams(db, writer, (one) => one === team);
}

/** For a reason that goes on record, and may be about any item that its writer can read. */
export async function maskAboutAnything<Typed extends string | undefined>(
  db: Queryable,
  writer: Actor,
  typed: Typed,
): Promise<Typed | string> {
  if (!typed) return typed;
  return (await loadMaskerOfTeams(db, writer, (team) => can(writer, 'operate', team)))(typed);
}
