import { and, eq, gt } from 'drizzle-orm';
import { destinations } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import type { Destination } from '@/domain/destination';
import { listDestinationsSchema } from '@/domain/destination-input';
import { parseInput, slugSchema, type Page } from '@/domain/input';
import type { Context } from '../context';
import { readCursor, toPage } from '../paging';
import { inTeamsWith } from '../team-scope';
import { readDestinations } from './view';

export async function listDestinations(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Page<Destination>> {
  requireAbilityAnywhere(actor, 'view');
  const { limit, cursor, team } = parseInput(listDestinationsSchema, input);
  const after = readCursor(cursor, slugSchema);
  const where = and(
    inTeamsWith(actor, 'view', destinations.team),
    team === undefined ? undefined : eq(destinations.team, team),
    after === undefined ? undefined : gt(destinations.slug, after),
  );
  const found = await readDestinations(ctx.db, actor, where, limit + 1);
  return toPage(
    found,
    limit,
    ({ slug }) => slug,
    (destination) => destination,
  );
}
