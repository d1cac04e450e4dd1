import { and, asc, eq, sql, type SQL } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import { destinationActivity, groups, type DeadLetterRow } from '@/db/schema';
import { groupBy } from '@/domain/common/group-by';
import { lacksField, type Field } from '@/domain/queries/fields';
import { describePart } from '@/domain/triage/group-input';
import type { Locked } from '../../destinations/lock';
import { sha256 } from '../../platform/hash';
import { loadHidden } from '../masks/payload';
import { loadFields, type WithFields } from './fields';

/* People's merges and splits send a failure on from the group that its fingerprint names. */

/** Where a failure ends up. `partLabel` is set when that is a part of a split group. */
export interface Route {
  fingerprint: string;
  partLabel?: string;
}

/** A null `value` stands for the items that lack the field. */
export function fingerprintOfPart(whole: string, field: string, value: string | null): string {
  return sha256(JSON.stringify([whole, field, value])).toString('hex', 0, 16);
}

/** Of a group `g`: it holds a decision about later failures, so it must stay though it is empty. */
export const IS_IN_RULE: SQL = sql`(num_nonnulls(g.merged_into, g.split_from, g.read_category) > 0 or g.id in (
  select unnest(array[merged_into, split_from]) from groups
  where destination = g.destination and (merged_into is not null or split_from is not null))) is true`;

export async function enableRules({ tx, destination, activity }: Locked): Promise<void> {
  activity.hasGroupRules = true;
  await tx
    .update(destinationActivity)
    .set({ hasGroupRules: true })
    .where(eq(destinationActivity.destination, destination.slug));
}

interface Rules {
  mergedInto: Map<string, string>;
  /** By the fingerprint of the whole, oldest first. */
  parts: Map<string | null, { fingerprint: string; field: string | null }[]>;
}

async function loadRules({ tx, destination }: Locked): Promise<Rules> {
  const [target, whole] = [alias(groups, 'target'), alias(groups, 'whole')];
  const rows = await tx
    .select({
      fingerprint: groups.fingerprint,
      field: groups.splitField,
      into: target.fingerprint,
      from: whole.fingerprint,
    })
    .from(groups)
    .leftJoin(target, eq(target.id, groups.mergedInto))
    .leftJoin(whole, eq(whole.id, groups.splitFrom))
    .where(
      and(
        eq(groups.destination, destination.slug),
        sql`(${groups.mergedInto} is not null or ${groups.splitFrom} is not null)`,
      ),
    )
    .orderBy(asc(groups.id));
  return {
    mergedInto: new Map(
      rows.flatMap(({ fingerprint, into }) => (into ? [[fingerprint, into]] : [])),
    ),
    parts: groupBy(rows, ({ from }) => from),
  };
}

function findPart({ parts }: Rules, whole: string, fields: Field[]): Route | undefined {
  const own = parts.get(whole) ?? [];
  const fitting = new Map<string, string>();
  for (const name of new Set(own.map(({ field }) => field ?? ''))) {
    const values = fields.flatMap((field) => (field.name === name ? (field.value ?? []) : []));
    for (const value of lacksField(fields, name) ? [null] : values)
      fitting.set(fingerprintOfPart(whole, name, value), describePart(name, value));
  }
  const part = own.find(({ fingerprint }) => fitting.has(fingerprint));
  return part && { fingerprint: part.fingerprint, partLabel: fitting.get(part.fingerprint) };
}

/** Without `fields`, gives undefined on coming to a group that is split. */
function follow(rules: Rules, fingerprint: string, fields?: Field[]): Route | undefined {
  let route: Route = { fingerprint };
  // A part may have been merged back into its whole.
  const passed = new Set<string>();
  for (;;) {
    const isSplit = rules.parts.has(route.fingerprint) && !passed.has(route.fingerprint);
    if (isSplit && !fields) return undefined;
    passed.add(route.fingerprint);
    const part = isSplit && fields ? findPart(rules, route.fingerprint, fields) : undefined;
    const into = rules.mergedInto.get(route.fingerprint);
    const next = part ?? (into === undefined ? undefined : { fingerprint: into });
    if (!next) return route;
    route = next;
  }
}

export interface Unrouted {
  fingerprint: string;
  row: WithFields;
  /** Left out for a new item. */
  item?: DeadLetterRow;
}

/** One route for each failure. Bodies are read only for those that come to a split. */
export async function followRules(locked: Locked, failures: Unrouted[]): Promise<Route[]> {
  if (!locked.activity.hasGroupRules) return failures;
  const { tx, destination } = locked;
  const rules = await loadRules(locked);
  const toSplit = failures.filter(({ fingerprint }) => !follow(rules, fingerprint));
  const stored = toSplit.flatMap(({ item }) => item ?? []);
  const hidden = await loadHidden(tx, destination, stored);
  const rows = toSplit.map(({ row }) => row);
  const fields = await loadFields(tx, destination, rows, hidden);
  const fieldsOf = new Map(toSplit.map((failure, index) => [failure, fields[index]]));
  return failures.map(
    (failure) => follow(rules, failure.fingerprint, fieldsOf.get(failure)) ?? failure,
  );
}
