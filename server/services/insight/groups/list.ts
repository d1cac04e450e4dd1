import { z } from 'zod';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput, text, type Page } from '@/domain/common/input';
import { listGroupsSchema } from '@/domain/triage/group-input';
import type { Group } from '@/domain/triage/group-replies';
import { buildFilter } from '../../lifecycle/search/filter';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { inSnapshot } from '../../platform/snapshot';
import { tallyGroups } from './tally';
import { describeGroups } from './view';

const cursorSchema = z.tuple([z.int32(), z.int(), text(32)]);

/** The groups with an item that matches, those with the most open items first. */
export async function listGroups(ctx: Context, actor: Actor, input: unknown): Promise<Page<Group>> {
  requireAbilityAnywhere(actor, 'view');
  const { q, splitBy, limit, cursor } = parseInput(listGroupsSchema, input);
  const from = readCursor(cursor, cursorSchema);
  return inSnapshot(ctx, async (tx) => {
    const filter = await buildFilter(tx, actor, q);
    const tallies = await tallyGroups(tx, filter, { splitBy, from, limit: limit + 1 });
    const { items, nextCursor } = toPage(
      tallies,
      limit,
      ({ open, id, part_key }) => [open, Number(id), part_key],
      (tally) => tally,
    );
    return { items: await describeGroups(tx, actor, filter, items, splitBy), nextCursor };
  });
}
