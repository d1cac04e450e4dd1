import { eq, inArray, sql, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import {
  batches,
  destinations,
  NOW,
  rules,
  storeFacts,
  users,
  type DestinationRow,
  type RuleRow,
} from '@/db/schema';
import { can } from '@/domain/access/abilities';
import type { Person } from '@/domain/access/replies';
import type { BatchStatus } from '@/domain/batches/batch';
import type { RuleSwitch } from '@/domain/rules/replies';
import type { RuleStatus } from '@/domain/rules/rule';
import { needsApproval } from '@/domain/rules/safety';
import { selectUsers, type UserRow } from '../../identity/people/select';
import { sha256 } from '../../platform/hash';

export const STOPPED_FACT = 'rules_stopped';
export const ALL_STOPPED = 'All rules are stopped.';

/** A rule, with all that decides whether it may act now. */
export interface Standing {
  rule: RuleRow;
  destination: DestinationRow;
  now: Date;
  author: UserRow;
  /** Whoever gave its stored approval, which may no longer count. */
  approver: UserRow | null;
  termsHash: string;
  needsApproval: boolean;
  /** Why its stored approval no longer counts, until the worker removes it. */
  lapse: string | null;
  /** Why it must be turned off, until the worker does that. */
  fault: string | null;
  status: RuleStatus;
  waitsBecause: string | null;
  isStopped: boolean;
  batchStatus: BatchStatus | null;
  takenToday: number;
  /** How many more items it may take now. */
  allowance: number;
}

export function toPerson({ id, email, name }: Person): Person {
  return { id, email, name };
}

export function mayAct({ status, waitsBecause }: Standing): boolean {
  return status === 'active' && waitsBecause === null;
}

export function isApproved({ approver, lapse }: Pick<Standing, 'approver' | 'lapse'>): boolean {
  return approver !== null && lapse === null;
}

export async function readStop(db: Queryable): Promise<RuleSwitch['stopped']> {
  const [fact] = await db.select().from(storeFacts).where(eq(storeFacts.name, STOPPED_FACT));
  return fact ? (JSON.parse(fact.value) as RuleSwitch['stopped']) : null;
}

/** The settings of a destination that the approval of a rule binds. */
export function bindDestination(place: DestinationRow): string {
  const {
    url,
    team,
    sensitivity,
    sensitivityRules,
    approvalThreshold,
    approvalsRequired,
    idempotent,
  } = place;
  return JSON.stringify([
    url,
    team,
    sensitivity,
    sensitivityRules,
    approvalThreshold,
    approvalsRequired,
    idempotent,
  ]);
}

export function hasItemsOf(destination: DestinationRow, team: string): boolean {
  return [destination, ...destination.ownerRules].some((one) => one.team === team);
}

export function describeLoss(
  user: UserRow,
  ability: 'operate' | 'approve',
  team: string,
): string | null {
  if (user.disabledAt) return 'was disabled';
  const role = ability === 'operate' ? 'operator' : 'owner';
  return can(user, ability, team) ? null : `lost the ${role} role in team ${team}`;
}

type Facts = Pick<Standing, 'rule' | 'destination' | 'now' | 'isStopped' | 'batchStatus'>;

function findFault({ rule, destination }: Facts, author: UserRow): string | null {
  const loss = describeLoss(author, 'operate', rule.owner);
  if (loss) return `${author.name}, who wrote it, ${loss}.`;
  if (!hasItemsOf(destination, rule.owner))
    return `Its destination no longer has items of team ${rule.owner}.`;
  const wouldShow =
    rule.patch && rule.patchSensitivity === 'financial' && destination.sensitivity !== 'financial';
  return wouldShow
    ? 'Its correction is for financial items, and its destination is no longer financial.'
    : null;
}

function findLapse({ rule, now }: Facts, approver: UserRow, termsHash: string): string | null {
  const loss = describeLoss(approver, 'approve', rule.owner);
  if (loss) return `${approver.name}, who approved it, ${loss}.`;
  if (rule.approvedHash !== termsHash) return 'It changed after it was approved.';
  return (rule.approvalExpiresAt ?? now) <= now ? 'Its approval expired.' : null;
}

function findWait({ rule, destination, isStopped, batchStatus }: Facts): string | null {
  if (isStopped) return ALL_STOPPED;
  if (destination.pausedAt) return 'Its destination is paused.';
  if (destination.reindexedThrough !== null)
    return 'Its destination’s items are being indexed again.';
  if (destination.legalHold && (rule.action === 'discard' || rule.patch))
    return 'Its destination is under a legal hold.';
  if (batchStatus === 'awaiting_approval') return `Its batch ${rule.batchId} waits for approval.`;
  return batchStatus === 'paused' ? `Its batch ${rule.batchId} is paused.` : null;
}

function takenInDay(which: SQL): SQL<number> {
  return sql`(select coalesce(sum(taken), 0)::int from rule_runs r
    where r.destination = rules.destination and r.created_at > (select ${NOW} - interval '24 hours') and ${which})`;
}

/** In order of slug. What it says holds for as long as the destination's lock is held. */
export async function loadStandings(
  db: Queryable,
  which: SQL | undefined,
  limit = 100_000,
): Promise<Standing[]> {
  const rows = await db
    .select({
      rule: rules,
      destination: destinations,
      batchStatus: batches.status,
      now: sql`${NOW}`.mapWith(rules.createdAt),
      isStopped: sql<boolean>`exists (select from store_facts where name = ${STOPPED_FACT})`,
      takenToday: takenInDay(sql`r.rule = rules.slug`),
      takenUnapproved: takenInDay(sql`not r.is_approved`),
    })
    .from(rules)
    .innerJoin(destinations, eq(destinations.slug, rules.destination))
    .leftJoin(batches, eq(batches.id, rules.batchId))
    .where(which)
    .orderBy(rules.slug)
    .limit(limit);
  if (rows.length === 0) return [];
  const ids = rows.flatMap(({ rule }) => [rule.authorId, rule.approvedBy ?? rule.authorId]);
  const people = await selectUsers(db, inArray(users.id, [...new Set(ids)]));

  return rows.map(({ takenUnapproved, ...facts }) => {
    const { rule, destination, takenToday } = facts;
    const author = people.find(({ id }) => id === rule.authorId);
    if (!author) throw new Error('A rule has no author.');
    const approver = people.find(({ id }) => id === rule.approvedBy) ?? null;
    const termsHash = sha256(rule.version + bindDestination(destination)).toString('hex');
    const lapse = approver && findLapse(facts, approver, termsHash);
    const fault = findFault(facts, author);
    const needs = needsApproval(rule, destination);
    const waitsForOwner = needs && !isApproved({ approver, lapse });
    const status = !rule.enabled || fault ? 'off' : waitsForOwner ? 'awaiting_approval' : 'active';
    // Rules that need no approval share the threshold, or several small ones would dodge it.
    const shared = needs ? Infinity : (destination.approvalThreshold ?? Infinity) - takenUnapproved;
    return {
      ...facts,
      author,
      approver,
      termsHash,
      needsApproval: needs,
      lapse,
      fault,
      status,
      waitsBecause: status === 'active' ? findWait(facts) : null,
      allowance: Math.max(0, Math.min(rule.maxPerDay - takenToday, shared)),
    };
  });
}

export async function findStanding(db: Queryable, slug: string): Promise<Standing | undefined> {
  return (await loadStandings(db, eq(rules.slug, slug)))[0];
}
