import { and, asc, eq, or, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, destinations, groups, type DestinationRow, type RuleRow } from '@/db/schema';
import { requireAbility, type UserActor } from '@/domain/access/abilities';
import { invalidField } from '@/domain/common/problem';
import { refuseBlindSteps } from '@/domain/masking/patch';
import { MASK } from '@/domain/masking/policy';
import { listHiddenInSteps } from '@/domain/masking/steps';
import { mayBeMaskOf } from '@/domain/queries/mask-typed';
import { checkRuleQuery, listNamedGroups } from '@/domain/rules/query';
import { RULE_DEFAULTS, type RuleChange } from '@/domain/rules/rule';
import { requireReplayable } from '@/domain/setup/destination';
import { loadTypedMasker, newestAt, type TypedMasker } from '../../lifecycle/items/typed-text';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import { hasItemsOf } from '../../lifecycle/rules/standing';
import { buildFilter } from '../../lifecycle/search/filter';
import { refuseIdleNegations } from '../../lifecycle/search/idle-negations';
import { isAnyOf } from '../../platform/bulk';
import { readSteps } from '../commands/draft-correction';
import { loadReusable } from '../corrections/view';
import { refuseHiddenTerms } from './hidden-terms';

export const TERM_NAMES = [
  'owner',
  'q',
  'action',
  'reason',
  'afterMs',
  'maxPerItem',
  'maxPerDay',
  'pace',
  'patch',
] as const;
export type RuleTerms = Pick<RuleRow, (typeof TERM_NAMES)[number] | 'patchBy' | 'patchSensitivity'>;

/** A request for new terms. `request` is the text that `change` came from, which keeps the digits of its steps. */
export interface Writing {
  actor: UserActor;
  change: RuleChange;
  request: Uint8Array;
  destination: DestinationRow;
  before?: RuleRow;
}

export async function findDestination(
  db: Queryable,
  slug: string | undefined,
): Promise<DestinationRow> {
  if (slug === undefined) throw invalidField('destination', 'Required');
  const [destination] = await db.select().from(destinations).where(eq(destinations.slug, slug));
  if (!destination) throw invalidField('destination', `There is no destination ${slug}`);
  return destination;
}

type Steps = Pick<RuleTerms, 'patch' | 'patchBy' | 'patchSensitivity'>;

async function readCorrection(
  db: Queryable,
  { actor, change, request, destination, before }: Writing,
): Promise<Steps> {
  const { sensitivity } = destination;
  if (change.patchFrom !== undefined) {
    if (change.patch) throw invalidField('patch', 'Give one of patch and patchFrom');
    const { batch, correction } = await loadReusable(db, actor, change.patchFrom, 'patchFrom');
    if (batch.destination !== destination.slug)
      throw invalidField('patchFrom', `Those steps are for ${batch.destination}`);
    if (correction.sensitivity === 'financial' && sensitivity !== 'financial')
      throw invalidField('patchFrom', 'Those steps are for financial items only');
    return { patch: correction.patch, patchBy: batch.requestedBy, patchSensitivity: sensitivity };
  }
  if (change.patch)
    return { patch: readSteps(request), patchBy: actor.id, patchSensitivity: sensitivity };
  if (change.patch === null || !before)
    return { patch: null, patchBy: null, patchSensitivity: sensitivity };
  return {
    patch: before.patch,
    patchBy: before.patchBy,
    patchSensitivity: before.patchSensitivity,
  };
}

/** Lays a request over a rule's terms, or over the defaults. */
export async function readTerms(db: Queryable, writing: Writing): Promise<RuleTerms> {
  const { actor, change, destination, before } = writing;
  const base = before ?? RULE_DEFAULTS;
  const owner = change.owner ?? before?.owner ?? destination.team;
  requireAbility(actor, 'operate', owner);
  if (change.destination !== undefined && change.destination !== destination.slug)
    throw invalidField('destination', `It is ${destination.slug}, and cannot be changed`);
  // What comes back as it was shown, or is given again as it was typed, is no change.
  const q = change.q === before?.shownQ ? before?.q : (change.q ?? before?.q);
  const isSameReason = before && mayBeMaskOf(before.reason, change.reason ?? before.reason);
  const action = change.action ?? before?.action;
  if (q === undefined) throw invalidField('q', 'Required');
  if (action === undefined) throw invalidField('action', 'Required');
  return {
    owner,
    q,
    action,
    reason: isSameReason ? before.reason : (change.reason ?? ''),
    afterMs: change.afterMs ?? base.afterMs,
    maxPerItem: change.maxPerItem ?? base.maxPerItem,
    maxPerDay: change.maxPerDay ?? base.maxPerDay,
    pace: { ...base.pace, ...change.pace },
    ...(await readCorrection(db, writing)),
  };
}

/** Refuses terms that could not run, or that would take more than they seem to. */
export async function checkTerms(
  db: Queryable,
  { actor, destination, before }: Writing,
  terms: RuleTerms,
): Promise<void> {
  const { q, action, owner, patch } = terms;
  if (!hasItemsOf(destination, owner))
    throw invalidField('owner', `${destination.slug} has no items of team ${owner}`);
  if (action === 'replay') requireReplayable(destination);
  if (patch && action !== 'replay')
    throw invalidField('patch', 'Only a rule that replays can correct first');
  if (patch) refuseBlindSteps(patch, maskPolicyAt(destination, destination.sensitivity));
  checkRuleQuery(q, { action, owner, destination: destination.slug });
  await refuseHiddenTerms(db, actor, q, destination);
  if (q === before?.q) return;
  if (q.includes(MASK))
    throw invalidField(
      'q',
      `${MASK} stands for a value and cannot be saved. Write the value itself`,
    );
  await buildFilter(db, actor, q);
  await refuseIdleNegations(db, actor, q);
  for (const id of listNamedGroups(q)) {
    if (await db.$count(groups, and(eq(groups.id, id), eq(groups.destination, destination.slug))))
      continue;
    throw invalidField('q', `${destination.slug} has no group ${id}`);
  }
}

/** Changes when a group that the query names is merged, takes in another, or is regrouped away. */
export async function readGroupShape(
  db: Queryable,
  { q, destination }: Pick<RuleRow, 'q' | 'destination'>,
): Promise<string> {
  const ids = listNamedGroups(q);
  if (ids.length === 0) return '';
  const isMergedIn = sql`${groups.destination} = ${destination} and ${isAnyOf(groups.mergedInto, ids)}`;
  const rows = await db
    .select({ id: groups.id, mergedInto: groups.mergedInto })
    .from(groups)
    .where(or(isAnyOf(groups.id, ids), isMergedIn))
    .orderBy(asc(groups.id));
  return rows.map(({ id, mergedInto }) => `${id}>${mergedInto ?? ''}`).join();
}

/** For a rule's reason and query. What is not `recorded` is checked only against items that its writer has revealed. */
export function loadRuleMasker(
  db: Queryable,
  { actor, change, destination }: Writing,
  { patch }: RuleTerms,
  recorded: boolean,
): Promise<TypedMasker> {
  const steps = recorded || change.patch ? (patch ?? []) : [];
  return loadTypedMasker(db, actor, {
    items: eq(deadLetters.destination, destination.slug),
    newest: recorded ? (limit) => newestAt([destination.slug], limit) : undefined,
    coming: (policy) => listHiddenInSteps(steps, policy),
  });
}
