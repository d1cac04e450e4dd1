import { sql } from 'drizzle-orm';
import {
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Actor,
} from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { COUNT_CAP } from '@/domain/common/limits';
import { formatQuery, parseQuery } from '@/domain/queries/query';
import { playBack, type PastItem } from '@/domain/rules/look-back';
import type { LookBack } from '@/domain/rules/replies';
import { lookBackSchema } from '@/domain/rules/rule';
import { needsApproval } from '@/domain/rules/safety';
import { isInReach, whyLeft } from '../../lifecycle/rules/left';
import { findStanding } from '../../lifecycle/rules/standing';
import { buildFilter } from '../../lifecycle/search/filter';
import { findCovers, mergeRanges } from '../../lifecycle/search/ranges';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { checkTerms, findDestination, readTerms } from './terms';

/** A failure that was imported or reported late counts when it happened, as the next one will be stored then. */
const FAILED_AT = sql`least(created_at, (
  select max(at) from attempts a
  where (a.event_key, a.destination) = (dead_letters.event_key, dead_letters.destination) and a.origin in ('reported', 'live')))`;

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
        : await tx.execute<Pick<PastItem, keyof PastItem>>(sql`
            select date_part('epoch', ${FAILED_AT}) * 1000 as "failedMs", date_part('epoch', closed_at) * 1000 as "closedMs",
              state, ${whyLeft(terms, destination)} as "left"
            from ${mergeRanges(ranges, matches, 'desc', COUNT_CAP + 1)}`);
    return {
      ...playBack(items.slice(0, COUNT_CAP), { ...terms, takenToday }, filter.now.getTime()),
      capped: items.length > COUNT_CAP,
      needsApproval: needsApproval(terms, destination),
      asks: destination.sensitivity === 'financial',
    };
  });
}
