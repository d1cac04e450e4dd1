import { and, eq, gt } from 'drizzle-orm';
import { destinations } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput, slugSchema, type Page } from '@/domain/common/input';
import { listDestinationsSchema } from '@/domain/setup/destination-input';
import type { Destination } from '@/domain/setup/destination-replies';
import type { Context } from '../platform/context';
import { readCursor, toPage } from '../platform/paging';
import { inReachOf, inTeamsWith } from '../platform/team-scope';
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
    inReachOf(actor, destinations.slug),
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
