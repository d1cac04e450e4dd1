import { and, asc, desc, eq, lte, sql } from 'drizzle-orm';
import { z } from 'zod';
import { deadLetters, groups } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import { listDeadLettersSchema, type DeadLetterPage } from '@/domain/dead-letter';
import { parseInput } from '@/domain/input';
import type { Context } from '../context';
import { readCursor, toPage } from '../paging';
import { buildFilter } from './filter';
import { listedColumns, readNewestId, toDeadLetter } from './view';

const cursorSchema = z.tuple([z.iso.datetime().refine((at) => at >= '0001'), z.int()]);

export async function listDeadLetters(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<DeadLetterPage> {
  requireAbilityAnywhere(actor, 'view');
  const { q, sort, limit, cursor } = parseInput(listDeadLettersSchema, input);
  const from = readCursor(cursor, cursorSchema);
  const filter = await buildFilter(ctx.db, actor, q);
  const newestId = await readNewestId(ctx.db);
  const [direction, beyond] = sort === 'newest' ? [desc, sql`<`] : [asc, sql`>`];

  const rows = await ctx.db
    .select(listedColumns)
    .from(deadLetters)
    .innerJoin(groups, eq(groups.id, deadLetters.groupId))
    .where(
      and(
        filter.items,
        lte(deadLetters.id, newestId),
        from &&
          sql`(${deadLetters.lastAttemptAt}, ${deadLetters.id}) ${beyond} (${from[0]}, ${from[1]})`,
      ),
    )
    .orderBy(direction(deadLetters.lastAttemptAt), direction(deadLetters.id))
    .limit(limit + 1);
  const page = toPage(rows, limit, ({ item }) => [item.lastAttemptAt, item.id], toDeadLetter);
  return { ...page, newestId: String(newestId) };
}
