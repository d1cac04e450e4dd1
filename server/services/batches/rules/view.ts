import { and, eq, gt, sql } from 'drizzle-orm';
import { z } from 'zod';
import type { Queryable } from '@/db/database';
import { rules } from '@/db/schema';
import {
  can,
  permit,
  refused,
  requireAbility,
  requireAbilityAnywhere,
  type Actor,
} from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { parseInput, slugSchema } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { maskSteps } from '@/domain/masking/steps';
import type { Rule, RuleList, RuleSwitch } from '@/domain/rules/replies';
import { listRulesSchema } from '@/domain/rules/rule';
import { permitApprover } from '@/domain/rules/safety';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import { isInUse } from '../../lifecycle/rules/left';
import { promisedItems } from '../../lifecycle/rules/promises';
import {
  findStanding,
  isApproved,
  loadStandings,
  mayAct,
  readStop,
  toPerson,
  type Standing,
} from '../../lifecycle/rules/standing';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inSnapshot } from '../../platform/snapshot';
import { inTeamsWith } from '../../platform/team-scope';
import { loadOwners } from '../views/view';

const MAX_LOOKED_AT = 100;

export async function requireStanding(db: Queryable, slug: string): Promise<Standing> {
  const standing = slugSchema.safeParse(slug).success ? await findStanding(db, slug) : undefined;
  if (!standing) throw new Problem('not_found', 'There is no such rule.');
  return standing;
}

/** Why no owner can decide on it now. One that is approved can be approved anew, or rejected. */
export function whyUndecidable({ status, needsApproval }: Standing): string | null {
  if (!needsApproval) return 'This rule needs no approval.';
  return status === 'off' ? 'This rule is off.' : null;
}

async function findNext(db: Queryable, standing: Standing): Promise<Rule['next']> {
  const promised = promisedItems([standing]);
  if (!promised) return null;
  const [row] = await db.execute<{ count: number; at: string | null }>(
    sql`select count(*)::int as count, min(due_at) as at from (${promised}) items`,
  );
  return row?.at ? { count: row.count, at: new Date(row.at).toISOString() } : null;
}

async function explainBlock(db: Queryable, { rule, status }: Standing): Promise<string | null> {
  if (status !== 'awaiting_approval') return null;
  const owners = await loadOwners(db, [rule.owner]);
  if (owners.some(({ person }) => person.id !== rule.authorId && person.id !== rule.patchBy))
    return null;
  return `It needs an owner of team ${rule.owner} who did not write it, and there is none. An admin can give someone the owner role in that team.`;
}

/** Its correction, with the values that this actor may not see masked. */
export function showSteps(actor: Actor, { rule, destination }: Standing): Rule['steps'] {
  const level = rule.patchSensitivity === 'financial' ? 'financial' : destination.sensitivity;
  const policy = can(actor, 'operate', rule.owner) ? maskPolicyAt(destination, level) : null;
  return rule.patch && maskSteps(rule.patch, policy);
}

/** For a rule that may act, and has nothing to take next. */
async function explainIdleness(db: Queryable, { rule, now }: Standing): Promise<string | null> {
  const inUse = await db.execute(sql`
    select from (select dead_letter_id from rule_items where rule = ${rule.slug} and due_at is not null limit ${MAX_LOOKED_AT}) q
    cross join lateral (select * from dead_letters where id = q.dead_letter_id limit 1) dead_letters
    where dead_letters.state = 'open' and ${isInUse(rule, now)} limit 1`);
  return inUse.length > 0 ? 'Its items are in another draft, or someone has revealed them.' : null;
}

async function toRule(db: Queryable, actor: Actor, standing: Standing): Promise<Rule> {
  const { rule, destination, approver, status, termsHash, waitsBecause, takenToday } = standing;
  const { slug, owner, action, reason, afterMs, maxPerItem, maxPerDay, pace, enabled } = rule;
  const { approvedAt, approvalExpiresAt } = rule;
  const next = await findNext(db, standing);
  const isIdle = mayAct(standing) && next === null && rule.batchId === null;
  const closed = whyUndecidable(standing);
  const inState = (byRole: Permission): Permission =>
    byRole.allowed && closed ? refused(closed) : byRole;
  const given =
    approver && approvedAt && approvalExpiresAt && isApproved(standing)
      ? {
          by: toPerson(approver),
          at: approvedAt.toISOString(),
          expiresAt: approvalExpiresAt.toISOString(),
        }
      : null;
  const unstored = enabled ? (standing.fault ?? standing.lapse) : null;
  return {
    slug,
    destination: destination.slug,
    owner,
    q: rule.shownQ,
    action,
    reason,
    afterMs,
    maxPerItem,
    maxPerDay,
    pace,
    steps: showSteps(actor, standing),
    author: toPerson(standing.author),
    enabled,
    status,
    statusReason: status === 'active' ? null : (unstored ?? rule.statusReason),
    waitsBecause: isIdle ? await explainIdleness(db, standing) : waitsBecause,
    asks: destination.sensitivity === 'financial',
    termsHash,
    approval: {
      required: standing.needsApproval,
      given,
      blocked: await explainBlock(db, standing),
    },
    takenToday,
    next,
    batchId: rule.batchId?.toString() ?? null,
    createdAt: rule.createdAt.toISOString(),
    can: {
      change: permit(actor, 'operate', owner),
      approve: inState(permitApprover(actor, rule)),
      reject: inState(permit(actor, 'approve', owner)),
    },
  };
}

export function getRule(ctx: Context, actor: Actor, slug: string): Promise<Rule> {
  requireAbilityAnywhere(actor, 'view');
  return inSnapshot(ctx, async (tx) => {
    const standing = await requireStanding(tx, slug);
    requireAbility(actor, 'view', standing.rule.owner);
    return toRule(tx, actor, standing);
  });
}

export async function describeSwitch(db: Queryable, actor: Actor): Promise<RuleSwitch> {
  return { stopped: await readStop(db), can: { switch: permit(actor, 'operate', null) } };
}

/** In order of slug. */
export function listRules(ctx: Context, actor: Actor, input: unknown): Promise<RuleList> {
  requireAbilityAnywhere(actor, 'view');
  const { destination, limit, cursor } = parseInput(listRulesSchema, input);
  const from = readCursor(cursor, z.string().pipe(slugSchema));
  const which = and(
    inTeamsWith(actor, 'view', rules.owner),
    destination === undefined ? undefined : eq(rules.destination, destination),
    from === undefined ? undefined : gt(rules.slug, from),
  );
  return inSnapshot(ctx, async (tx) => {
    const page = toPage(
      await loadStandings(tx, which, limit + 1),
      limit,
      ({ rule }) => rule.slug,
      (one) => one,
    );
    const items = [];
    for (const standing of page.items) items.push(await toRule(tx, actor, standing));
    return { items, nextCursor: page.nextCursor, ...(await describeSwitch(tx, actor)) };
  });
}
