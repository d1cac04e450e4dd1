import { eq } from 'drizzle-orm';
import type { z } from 'zod';
import { rules, storeFacts, type RuleRow } from '@/db/schema';
import {
  enforce,
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Ability,
  type Actor,
  type UserActor,
} from '@/domain/access/abilities';
import { optionalReasonSchema, rejectSchema } from '@/domain/batches/requests';
import { plural } from '@/domain/common/format';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import type { Rule, RuleSwitch } from '@/domain/rules/replies';
import { approveRuleSchema } from '@/domain/rules/rule';
import { DAY_MS } from '@/domain/rules/timing';
import { permitApprover } from '@/domain/rules/safety';
import { recordAudit } from '../../audit/record';
import { underLock, type Locked } from '../../destinations/lock';
import { maskAboutAnything, maskAboutDestination } from '../../lifecycle/items/typed-text';
import {
  askForApproval,
  auditRule,
  endApproval,
  NO_APPROVAL,
  setRule,
  turnOff,
  voidRuleBatch,
} from '../../lifecycle/rules/decide';
import {
  ALL_STOPPED,
  describeLoss,
  STOPPED_FACT,
  toPerson,
  type Standing,
} from '../../lifecycle/rules/standing';
import { after, readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { closeRun } from './runs';
import { readGroupShape } from './terms';
import { describeSwitch, getRule, requireStanding, whyUndecidable } from './view';

type Command<Input> = (
  locked: Locked,
  standing: Standing,
  call: Input & { actor: UserActor },
) => Promise<void>;
type RuleService<Result> = (
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
) => Promise<Result>;

/** What every command on a rule shares: permission, input and lock. */
function ruleCommand<Schema extends z.ZodType<{ reason?: string }>>(
  ability: Ability,
  schema: Schema,
  run: Command<z.output<Schema>>,
): RuleService<void> {
  return async (ctx, caller, slug, given) => {
    const actor = requireUser(caller);
    requireAbilityAnywhere(actor, ability);
    const { rule } = await requireStanding(ctx.db, slug);
    requireAbility(actor, ability, rule.owner);
    const input = parseInput(schema, given);
    input.reason = await maskAboutDestination(ctx.db, actor, rule.destination, input.reason);
    await underLock(ctx, rule.destination, async (locked) => {
      const standing = await requireStanding(locked.tx, slug);
      requireAbility(actor, ability, standing.rule.owner);
      if (standing.rule.destination !== rule.destination)
        throw new Problem('conflict', 'The rule has just been replaced.');
      await run(locked, standing, { ...input, actor });
    });
  };
}

function thenRead(command: RuleService<void>): RuleService<Rule> {
  return async (ctx, actor, slug, input) => {
    await command(ctx, actor, slug, input);
    return getRule(ctx, actor, slug);
  };
}

/** What counted against a rule no longer does. Its bounds stay spent. */
export function freshStart(now: Date): Partial<RuleRow> {
  return { startedAt: now, restsUntil: now, echoCount: 0, echoSince: null };
}

async function turnOn(
  locked: Locked,
  standing: Standing,
  actor: UserActor,
  reason?: string,
): Promise<void> {
  const { tx, now } = locked;
  const { rule, author, takenToday } = standing;
  const isOrphan = describeLoss(author, 'operate', rule.owner) !== null;
  if (rule.enabled && !isOrphan) return;
  if (takenToday >= rule.maxPerDay) {
    const spent = `It has taken ${plural(takenToday, 'item')} in the last 24 hours, which is its bound.`;
    throw new Problem('conflict', `${spent} Raise maxPerDay, or turn it on later.`);
  }
  const groupShape = await readGroupShape(tx, rule);
  const authorId = isOrphan ? actor.id : author.id;
  await setRule(locked, rule, {
    ...freshStart(now),
    enabled: true,
    statusReason: null,
    groupShape,
    authorId,
  });
  const turnedOn = await requireStanding(tx, rule.slug);
  if (turnedOn.fault) throw new Problem('conflict', `It cannot be turned on. ${turnedOn.fault}`);
  if (isOrphan || groupShape !== rule.groupShape)
    await endApproval(
      locked,
      turnedOn,
      actor,
      isOrphan ? `${actor.name} took the rule over.` : 'Its group has changed.',
    );
  await askForApproval(locked, rule);
  await auditRule(locked, await requireStanding(tx, rule.slug), {
    actor,
    action: 'rule.enabled',
    reason,
  });
}

/** Whoever turns on a rule whose author has gone becomes its author. */
export const switchRule: Command<{ enabled: boolean; reason?: string }> = async (
  locked,
  standing,
  { actor, enabled, reason },
) => {
  if (enabled) return turnOn(locked, standing, actor, reason);
  if (!standing.rule.enabled) return;
  const why = `Turned off by ${actor.name}${reason ? `: ${reason}` : '.'}`;
  await turnOff(locked, standing, { actor, action: 'rule.disabled', reason }, why);
};

function switchTo(enabled: boolean): RuleService<Rule> {
  return thenRead(
    ruleCommand('operate', optionalReasonSchema, (locked, standing, call) =>
      switchRule(locked, standing, { ...call, enabled }),
    ),
  );
}

export const enableRule = switchTo(true);
export const disableRule = switchTo(false);

/** What it has spent on each item and each day stays spent. */
export const removeRule = ruleCommand(
  'operate',
  optionalReasonSchema,
  async (locked, standing, { actor }) => {
    const { rule } = standing;
    await voidRuleBatch(locked, rule, actor, 'Its rule was removed.');
    if (rule.batchId !== null) await closeRun(locked, rule.batchId);
    await locked.tx.delete(rules).where(eq(rules.slug, rule.slug));
    await auditRule(locked, standing, { actor, action: 'rule.removed' });
  },
);

function requireDecidable(standing: Standing): void {
  const why = whyUndecidable(standing);
  if (why) throw new Problem('conflict', why);
}

/** An approval binds the terms that the owner saw. It takes the place of any earlier one. */
export const approveRule = thenRead(
  ruleCommand(
    'approve',
    approveRuleSchema,
    async (locked, standing, { actor, termsHash, days, reason }) => {
      const { tx, now } = locked;
      const { rule } = standing;
      enforce(permitApprover(actor, rule));
      requireDecidable(standing);
      if (termsHash !== standing.termsHash) {
        const message = 'These are not the rule’s terms. Read the rule again first.';
        throw new Problem('conflict', message, { errors: [{ field: 'termsHash', message }] });
      }
      const approvalExpiresAt = after(now, days * DAY_MS);
      await setRule(locked, rule, {
        approvedBy: actor.id,
        approvedHash: termsHash,
        approvedAt: now,
        approvalExpiresAt,
        statusReason: null,
        ...(standing.status === 'awaiting_approval' && { restsUntil: now }),
      });
      const details = { termsHash, expiresAt: approvalExpiresAt.toISOString() };
      await auditRule(locked, await requireStanding(tx, rule.slug), {
        actor,
        action: 'rule.approved',
        reason,
        details,
      });
    },
  ),
);

export const rejectRule = thenRead(
  ruleCommand('approve', rejectSchema, async (locked, standing, { actor, reason }) => {
    requireDecidable(standing);
    await setRule(locked, standing.rule, NO_APPROVAL);
    await turnOff(
      locked,
      standing,
      { actor, action: 'rule.rejected', reason },
      `Rejected by ${actor.name}: ${reason}`,
    );
  }),
);

/**
 * A batch that is drafted as the switch commits is drafted under its destination's lock, which this
 * takes afterwards. If the process dies first, a worker voids what is left.
 */
async function voidAllBatches(ctx: Context, actor: Actor): Promise<void> {
  for (const { slug } of await ctx.db.selectDistinct({ slug: rules.destination }).from(rules)) {
    await underLock(ctx, slug, async (locked) => {
      for (const rule of await locked.tx.select().from(rules).where(eq(rules.destination, slug)))
        await voidRuleBatch(locked, rule, actor, ALL_STOPPED);
    });
  }
}

/** The one switch. It leaves each rule's own setting and approval as they are. */
export async function switchAllRules(
  ctx: Context,
  caller: Actor,
  stops: boolean,
  input: unknown,
): Promise<RuleSwitch> {
  const actor = requireUser(caller);
  requireAbility(actor, 'operate', null);
  const { reason } = parseInput(optionalReasonSchema, input);
  await ctx.db.transaction(async (tx) => {
    const masked = await maskAboutAnything(tx, actor, reason);
    const value = JSON.stringify({
      by: toPerson(actor),
      at: await readClock(tx),
      reason: masked ?? null,
    });
    const changed = await (stops
      ? tx
          .insert(storeFacts)
          .values({ name: STOPPED_FACT, value })
          .onConflictDoNothing()
          .returning()
      : tx.delete(storeFacts).where(eq(storeFacts.name, STOPPED_FACT)).returning());
    if (changed.length === 0) return;
    await recordAudit(tx, actor, {
      action: stops ? 'rule.all_stopped' : 'rule.all_started',
      reason: masked,
    });
  });
  if (stops) await voidAllBatches(ctx, actor);
  return describeSwitch(ctx.db, actor);
}
