import { eq, inArray } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { batches, events, groups } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import type { DeadLetter } from '@/domain/events/replies';
import { readPasted, type Pasted } from '@/domain/queries/pasted';
import { formatQuery } from '@/domain/queries/query';
import { searchSchema, type SearchResults } from '@/domain/triage/search';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { findLatest } from '../dead-letters/list';
import { findEvents } from '../events/list';
import {
  findBatches,
  findGroups,
  findSettings,
  isBatchFor,
  isGroupFor,
  MOST_OF_A_KIND,
} from './named';

async function findNumbered(
  db: Queryable,
  actor: Actor,
  number: Pasted['number'],
): Promise<SearchResults['numbered']> {
  const { id = 0, of = [], isSure = false } = number ?? {};
  const [item] = of.includes('dead_letter') ? await findLatest(db, actor, `item:${id}`, 1) : [];
  const [group] = of.includes('group') ? await findGroups(db, actor, eq(groups.id, id)) : [];
  const [batch] = of.includes('batch') ? await findBatches(db, actor, eq(batches.id, id)) : [];
  return { isSure, deadLetter: item ?? null, group: group ?? null, batch: batch ?? null };
}

/** Dead letters are found by the list's own filter, which keeps to the actor's teams and to visible values. */
async function findDeadLetters(
  db: Queryable,
  actor: Actor,
  { eventIds, q }: Pasted,
): Promise<Pick<SearchResults, 'withEventId' | 'matching'>> {
  const byId = formatQuery([{ qualifier: 'id', values: eventIds, negated: false }]);
  const withEventId = await findLatest(db, actor, byId, MOST_OF_A_KIND);
  const all = q === null ? [] : await findLatest(db, actor, q, MOST_OF_A_KIND + withEventId.length);
  const isNew = ({ id }: DeadLetter): boolean => withEventId.every((item) => item.id !== id);
  return { withEventId, matching: all.filter(isNew).slice(0, MOST_OF_A_KIND) };
}

/** The first few things of each kind that some text may mean. */
export async function search(ctx: Context, actor: Actor, input: unknown): Promise<SearchResults> {
  requireAbilityAnywhere(actor, 'view');
  const pasted = readPasted(parseInput(searchSchema, input).text);
  const { bare, eventIds, number, q } = pasted;
  return inSnapshot(ctx, async (tx) => {
    const found = await findDeadLetters(tx, actor, pasted);
    const groupIds = [...found.withEventId, ...found.matching].map((item) => Number(item.groupId));
    return {
      ...found,
      q,
      events: await findEvents(tx, actor, inArray(events.id, eventIds), MOST_OF_A_KIND),
      numbered: await findNumbered(tx, actor, number),
      groups: await findGroups(tx, actor, isGroupFor(bare, groupIds)),
      batches: await findBatches(tx, actor, isBatchFor(bare)),
      ...(await findSettings(tx, actor, bare)),
    };
  });
}
