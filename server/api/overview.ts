import { overviewSchema } from '@/domain/triage/overview-query';
import { overview } from '@/domain/triage/replies';
import { getOverview } from '@/server/services/insight/overview/get';
import { route, tagged } from './route';

export const overviewRoutes = tagged('Monitoring', {
  getOverview: route('GET /overview', {
    summary: 'Read the overview',
    description:
      'Returns the counts and charts of the Overview page: live deliveries, replays, reports, and the time that items took to resolve.',
    keywords: 'dashboard statistics',
    access: 'view',
    query: overviewSchema,
    reply: overview,
    handle: ({ ctx, actor, query }) => getOverview(ctx, actor, query),
  }),
});
