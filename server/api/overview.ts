import { overviewSchema } from '@/domain/overview';
import { getOverview } from '@/server/services/overview/get';
import { route, tagged } from './route';

export const overviewRoutes = tagged('Monitoring', {
  getOverview: route('GET /overview', {
    summary: 'Read the overview',
    access: 'view',
    query: overviewSchema,
    handle: ({ ctx, actor, query }) => getOverview(ctx, actor, query),
  }),
});
