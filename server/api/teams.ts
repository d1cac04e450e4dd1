import { team } from '@/domain/access/replies';
import { createTeamSchema, listTeamsSchema, updateTeamSchema } from '@/domain/access/team';
import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import { createTeam } from '@/server/services/identity/teams/create';
import { listTeams } from '@/server/services/identity/teams/list';
import { updateTeam } from '@/server/services/identity/teams/update';
import { route, tagged } from './route';

export const teamRoutes = tagged('Teams', {
  listTeams: route('GET /teams', {
    summary: 'List teams',
    access: 'view',
    query: listTeamsSchema,
    reply: page(team),
    handle: ({ ctx, actor, query }) => listTeams(ctx, actor, query),
  }),
  createTeam: route('POST /teams', {
    summary: 'Add a team',
    access: 'configure:all',
    body: createTeamSchema,
    example: { slug: 'support', name: 'Support' },
    status: 201,
    reply: team,
    handle: ({ ctx, actor, body }) => createTeam(ctx, actor, body),
  }),
  updateTeam: route('PATCH /teams/:slug', {
    summary: 'Rename a team',
    access: 'configure:all',
    body: withExpected(updateTeamSchema),
    example: { name: 'Customer support' },
    reply: team,
    handle: ({ ctx, actor, params, body }) => updateTeam(ctx, actor, params.slug, body),
  }),
});
