import { alertRoutes } from './alerts';
import { auditRoutes } from './audit';
import { batchRoutes } from './batches';
import { collectorRoutes } from './collectors';
import { configurationRoutes } from './configuration';
import { correctionRoutes } from './corrections';
import { deadLetterRoutes } from './dead-letters';
import { deliveryRoutes } from './deliveries';
import { demoRoutes } from './demo';
import { destinationRoutes } from './destinations';
import { endpointRoutes } from './endpoints';
import { eventRoutes } from './events';
import { fileRoutes } from './files';
import { inviteRoutes } from './invites';
import { overviewRoutes } from './overview';
import { retentionRoutes } from './retention';
import type { Route } from './route';
import { ruleRoutes } from './rules';
import { teamRoutes } from './teams';
import { tokenRoutes } from './tokens';
import { traceLinkRoutes } from './trace-links';
import { groupRoutes, viewRoutes } from './triage';
import { accountRoutes, userRoutes } from './users';

/** Every route under `/api/v1`, in the order of the reference. `route.ts` says how to add one. */
export const ROUTES: Route[] = [
  ...deadLetterRoutes,
  ...fileRoutes,
  ...groupRoutes,
  ...viewRoutes,
  ...correctionRoutes,
  ...batchRoutes,
  ...ruleRoutes,
  ...deliveryRoutes,
  ...eventRoutes,
  ...destinationRoutes,
  ...endpointRoutes,
  ...collectorRoutes,
  ...alertRoutes,
  ...traceLinkRoutes,
  ...configurationRoutes,
  ...auditRoutes,
  ...retentionRoutes,
  ...accountRoutes,
  ...tokenRoutes,
  ...userRoutes,
  ...inviteRoutes,
  ...teamRoutes,
  ...overviewRoutes,
  ...demoRoutes,
];

export function listRoutes({ demo }: { demo: boolean }): Route[] {
  return ROUTES.filter(({ demoOnly }) => demo || !demoOnly);
}
