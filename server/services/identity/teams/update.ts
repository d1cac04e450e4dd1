import { eq } from 'drizzle-orm';
import { teams } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access/abilities';
import type { Team } from '@/domain/access/replies';
import { updateTeamSchema } from '@/domain/access/team';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { parseInput, slugSchema } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { recordAudit } from '../../audit/record';
import type { Context } from '../../platform/context';
import { toTeam } from './list';

const patchSchema = withExpected(updateTeamSchema);

export async function updateTeam(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Team> {
  requireAbility(actor, 'configure', null);
  const { name, expected } = parseInput(patchSchema, input);

  return ctx.db.transaction(async (tx) => {
    const [team] = slugSchema.safeParse(slug).success
      ? await tx.select().from(teams).where(eq(teams.slug, slug)).for('no key update')
      : [];
    if (!team) throw new Problem('not_found', 'There is no such team.');
    requireExpected(toTeam(team), expected, { name });
    if (team.name === name) return toTeam(team);
    await tx.update(teams).set({ name }).where(eq(teams.slug, slug));
    await recordAudit(tx, actor, {
      action: 'team.updated',
      team: slug,
      details: { slug, name, changes: { name: { from: team.name, to: name } } },
    });
    return toTeam({ ...team, name });
  });
}
