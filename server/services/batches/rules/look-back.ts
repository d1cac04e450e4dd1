import { and, eq, not, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { deadLetters, events, type DestinationRow } from '@/db/schema';
import {
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Actor,
} from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { COUNT_CAP } from '@/domain/common/limits';
import type { PatchOperation } from '@/domain/payloads/replies';
import { formatQuery, parseQuery } from '@/domain/queries/query';
import { playBack, type PastItem } from '@/domain/rules/look-back';
import type { LookBack } from '@/domain/rules/replies';
import { lookBackSchema } from '@/domain/rules/rule';
import { needsApproval } from '@/domain/rules/safety';
import { DOES_NOT_FIT } from '@/domain/rules/words';
import { originalIsGone } from '../../lifecycle/masks/gone';
import { isInReach, selectFollowers, whyLeft } from '../../lifecycle/rules/left';
import { findStanding } from '../../lifecycle/rules/standing';
import { buildFilter } from '../../lifecycle/search/filter';
import { findCovers, mergeRanges } from '../../lifecycle/search/ranges';
import { idsOf, isAnyOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { judgePatch } from '../corrections/judge';
import { checkTerms, findDestination, readTerms } from './terms';

/** A failure that was imported or reported late counts when it happened, as the next one will be stored then. */
const FAILED_AT = sql`least(created_at, (
  select max(at) from attempts a
  where (a.event_key, a.destination) = (dead_letters.event_key, dead_letters.destination) and a.origin in ('reported', 'live')))`;

const MAX_TRIED = 100;
const MAX_TRIED_BYTES = 64 * 1024;
const FOLLOWS_LEFT =
  'An earlier event with its ordering key is open, and the rule would not take it';

type Match = Pick<PastItem, keyof PastItem> & { id: number; revision: number };

function leave(matches: Match[], ids: number[], reason: string): void {
  const left = new Set(ids);
  for (const match of matches) if (left.has(match.id)) match.left = reason;
}

/** Tries a correction on the latest few that need it, and leaves those that it does not fit. Gives how many are untried. */
async function leaveMisfits(
  tx: Transaction,
  destination: DestinationRow,
  patch: PatchOperation[],
  matches: Match[],
): Promise<number> {
  const ids = idsOf(matches.filter(({ left, revision }) => left === null && revision === 0));
  const sample = await tx
    .select({ item: deadLetters, headers: events.headers, body: events.body })
    .from(deadLetters)
    .innerJoin(events, eq(events.key, deadLetters.eventKey))
    .where(
      and(
        isAnyOf(deadLetters.id, ids.slice(0, MAX_TRIED)),
        sql`length(${events.body}) <= ${MAX_TRIED_BYTES}`,
        not(originalIsGone),
      ),
    );
  const misfits = [];
  for (const { item, ...payload } of sample) {
    const { outcome } = await judgePatch(
      { ...item, ...payload, appliedBy: null },
      patch,
      destination,
    );
    if (outcome !== 'applied') misfits.push(item.id);
  }
  leave(matches, misfits, DOES_NOT_FIT);
  return ids.length - sample.length;
}

async function leaveFollowers(tx: Transaction, slug: string, matches: Match[]): Promise<void> {
  const taken = idsOf(matches.filter(({ state, left }) => state === 'open' && left === null));
  leave(
    matches,
    idsOf(await tx.execute<{ id: number }>(selectFollowers(slug, taken))),
    FOLLOWS_LEFT,
  );
}

/** What a rule with these terms would have done in the last 7 days. It stores nothing. */
export async function lookBack(
  ctx: Context,
  caller: Actor,
  input: unknown,
  request: Uint8Array,
): Promise<LookBack> {
  const actor = requireUser(caller);
  requireAbilityAnywhere(actor, 'operate');
  const change = parseInput(lookBackSchema, input);
  return inSnapshot(ctx, async (tx) => {
    const standing = change.slug === undefined ? undefined : await findStanding(tx, change.slug);
    const { rule: before, takenToday = 0 } = standing ?? {};
    if (before) requireAbility(actor, 'operate', before.owner);
    const destination = await findDestination(tx, before?.destination ?? change.destination);
    const writing = { actor, change, request, destination, before };
    const terms = await readTerms(tx, writing);
    await checkTerms(tx, writing, terms);

    // They were all open once.
    const q = formatQuery(parseQuery(terms.q).filter(({ qualifier }) => qualifier !== 'state'));
    const filter = await buildFilter(
      tx,
      actor,
      `destination:${destination.slug} owner:${terms.owner} ${q}`,
    );
    const { byState, byGroup } = await findCovers(tx, filter);
    const { ranges } = byGroup ?? byState;
    const matches = sql`${filter.items} and ${isInReach(filter.now)}`;
    const items =
      ranges.length === 0
        ? []
        : await tx.execute<Match>(sql`
            select id::float8, revision, date_part('epoch', ${FAILED_AT}) * 1000 as "failedMs", date_part('epoch', closed_at) * 1000 as "closedMs",
              state, ${whyLeft(terms, destination)} as "left"
            from ${mergeRanges(ranges, matches, 'desc', COUNT_CAP + 1)}`);
    const [latest, capped] = [items.slice(0, COUNT_CAP), items.length > COUNT_CAP];
    const untried = terms.patch ? await leaveMisfits(tx, destination, terms.patch, latest) : 0;
    // Past the cap, an earlier event may be a match that was not looked at.
    if (terms.action === 'replay' && !capped) await leaveFollowers(tx, destination.slug, latest);
    return {
      ...playBack(latest, { ...terms, takenToday }, filter.now.getTime()),
      capped,
      untried,
      needsApproval: needsApproval(terms, destination),
      asks: destination.sensitivity === 'financial',
    };
  });
}
