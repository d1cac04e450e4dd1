import { isDeepStrictEqual } from 'node:util';
import { rules, type RuleRow } from '@/db/schema';
import {
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Actor,
} from '@/domain/access/abilities';
import type { Json } from '@/domain/common/json-value';
import { invalidField, Problem } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import { parseQuery } from '@/domain/queries/query';
import type { Rule } from '@/domain/rules/replies';
import { createRuleSchema, updateRuleSchema } from '@/domain/rules/rule';
import { sayBoundReached } from '@/domain/rules/words';
import { underLock, type Locked } from '../../destinations/lock';
import {
  askForApproval,
  auditRule,
  endApproval,
  forgetItems,
  setRule,
} from '../../lifecycle/rules/decide';
import type { Standing } from '../../lifecycle/rules/standing';
import type { Context } from '../../platform/context';
import { nameSteps } from '../corrections/view';
import { freshStart, switchRule } from './control';
import {
  checkTerms,
  findDestination,
  loadRuleMasker,
  readGroupShape,
  readTerms,
  TERM_NAMES,
  type RuleTerms,
  type Writing,
} from './terms';
import { getRule, requireStanding } from './view';

const checkSyntax = ({ q }: { q?: string }): unknown => q && parseQuery(q);

export interface Saving {
  /** The text that the input came from. */
  request: Uint8Array;
  /** Set where the change will be rolled back with its record, as `apply` does in a dry run. */
  isUnrecorded?: boolean;
}

type Shown = RuleTerms & Pick<RuleRow, 'shownQ'>;

/** A term as the audit trail may hold it: the query masked, and the steps with no value. */
function toRecorded(terms: Shown, name: (typeof TERM_NAMES)[number]): Json {
  if (name === 'patch') return terms.patch && nameSteps(terms.patch);
  return name === 'q' ? terms.shownQ : terms[name];
}

/** All that is slow about new terms, which needs no lock. */
async function prepareTerms(
  ctx: Context,
  writing: Writing,
  { isUnrecorded }: Saving,
): Promise<Shown> {
  const { before } = writing;
  const terms = await readTerms(ctx.db, writing);
  if (before && TERM_NAMES.every((name) => isDeepStrictEqual(terms[name], before[name])))
    return before;
  await checkTerms(ctx.db, writing, terms);
  const mask = await loadRuleMasker(ctx.db, writing, terms, !isUnrecorded);
  return {
    ...terms,
    reason: terms.reason === before?.reason ? terms.reason : await mask(terms.reason),
    shownQ: before && terms.q === before.q ? before.shownQ : await mask(terms.q, 'query'),
  };
}

export async function createRule(
  ctx: Context,
  caller: Actor,
  input: unknown,
  saving: Saving,
): Promise<Rule> {
  const actor = requireUser(caller);
  requireAbilityAnywhere(actor, 'operate');
  const change = await parseSettings(createRuleSchema, input, checkSyntax);
  const { slug, enabled = true } = change;
  const destination = await findDestination(ctx.db, change.destination);
  const terms = await prepareTerms(
    ctx,
    { actor, change, request: saving.request, destination },
    saving,
  );

  await underLock(ctx, destination.slug, async (locked) => {
    const { tx } = locked;
    const row = { ...terms, slug, enabled, destination: destination.slug, authorId: actor.id };
    const [rule] = await tx
      .insert(rules)
      .values({ ...row, groupShape: await readGroupShape(tx, row) })
      .onConflictDoNothing()
      .returning();
    if (!rule) {
      const message = `There is already a rule ${slug}.`;
      throw new Problem('conflict', message, { errors: [{ field: 'slug', message }] });
    }
    await askForApproval(locked, rule);
    const settings = Object.fromEntries(TERM_NAMES.map((name) => [name, toRecorded(rule, name)]));
    const details = { destination: destination.slug, ...settings, enabled };
    await auditRule(locked, await requireStanding(tx, slug), {
      actor,
      action: 'rule.created',
      reason: rule.reason,
      details,
    });
  });
  return getRule(ctx, actor, slug);
}

/** Whoever changes a rule becomes its author, and its approval and its unfinished batch end. */
async function changeTerms(
  locked: Locked,
  standing: Standing,
  { actor }: Writing,
  terms: Shown,
): Promise<void> {
  const { tx, now } = locked;
  const { rule } = standing;
  const changed = TERM_NAMES.filter((name) => !isDeepStrictEqual(terms[name], rule[name]));
  if (changed.length === 0) return;
  const kept = !changed.includes('patch') && {
    patchBy: rule.patchBy,
    patchSensitivity: rule.patchSensitivity,
  };
  const outdated = changed.includes('maxPerDay') &&
    rule.statusReason === sayBoundReached(rule.maxPerDay) && {
      statusReason: 'It reached an earlier bound, and stays off until someone turns it on.',
    };
  const groupShape = await readGroupShape(tx, { ...rule, q: terms.q });
  await setRule(locked, rule, {
    ...terms,
    ...kept,
    ...outdated,
    ...freshStart(now),
    groupShape,
    authorId: actor.id,
  });
  await forgetItems(locked, rule);
  await endApproval(locked, standing, actor, `The rule was changed by ${actor.name}.`);
  await askForApproval(locked, { ...rule, owner: terms.owner });
  const changes = Object.fromEntries(
    changed.map((name) => [name, { from: toRecorded(rule, name), to: toRecorded(terms, name) }]),
  );
  await auditRule(locked, await requireStanding(tx, rule.slug), {
    actor,
    action: 'rule.updated',
    details: { changes },
  });
}

export async function updateRule(
  ctx: Context,
  caller: Actor,
  slug: string,
  input: unknown,
  saving: Saving,
): Promise<Rule> {
  const actor = requireUser(caller);
  requireAbilityAnywhere(actor, 'operate');
  const { rule: before, destination } = await requireStanding(ctx.db, slug);
  requireAbility(actor, 'operate', before.owner);
  const change = await parseSettings(updateRuleSchema, input, checkSyntax);
  if (change.slug !== undefined && change.slug !== slug)
    throw invalidField('slug', 'It cannot be changed');
  const writing = { actor, change, request: saving.request, destination, before };
  const terms = await prepareTerms(ctx, writing, saving);

  await underLock(ctx, destination.slug, async (locked) => {
    const standing = await requireStanding(locked.tx, slug);
    if (standing.rule.version !== before.version)
      throw new Problem('conflict', 'The rule has just been changed. Read it again first.');
    await changeTerms(locked, standing, writing, terms);
    if (change.enabled !== undefined)
      await switchRule(locked, await requireStanding(locked.tx, slug), {
        actor,
        enabled: change.enabled,
      });
  });
  return getRule(ctx, actor, slug);
}
