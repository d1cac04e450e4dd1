import type { Actor, ServiceActor } from '@/domain/access/abilities';
import { accessOf, destinationsOf, requireReach } from '@/domain/access/limits';
import type { TokenAccess } from '@/domain/access/roles';
import { Problem } from '@/domain/common/problem';
import type { Route } from './route';

/* Which routes a limited token may call. A route that is not named here is closed to it, but that any GET is a read. */

const READING = ['POST /dead-letters/export', 'POST /dead-letters/:id/check'];
const DRAFTING = ['POST /batches', 'POST /batches/:id/undo'];

/** Each of these keeps to `destinationsOf` its caller in its service, or has a destination as `:slug`. */
export const KEPT_TO_DESTINATIONS = [
  'GET /me',
  'POST /dead-letters',
  'GET /dead-letters',
  'GET /dead-letters/summary',
  'GET /dead-letters/fields',
  'GET /dead-letters/export',
  'POST /dead-letters/export',
  'GET /dead-letters/:id',
  'GET /dead-letters/:id/body',
  'POST /dead-letters/:id/reveal',
  'POST /dead-letters/:id/notes',
  'POST /dead-letters/:id/copies',
  'POST /dead-letters/:id/revisions',
  'POST /dead-letters/:id/check',
  'POST /dead-letters/:id/undo',
  'GET /groups',
  'GET /groups/summary',
  'GET /groups/:id',
  'PATCH /groups/:id',
  'GET /groups/:id/sample',
  'POST /groups/:id/merges',
  'DELETE /groups/:id/merges/:mergedId',
  'POST /groups/:id/splits',
  'GET /groups/:id/assignees',
  'POST /groups/:id/notes',
  'GET /groups/:id/correction',
  'PUT /groups/:id/correction',
  'DELETE /groups/:id/correction',
  'POST /batches',
  'GET /batches',
  'GET /batches/:id',
  'PATCH /batches/:id',
  'GET /batches/:id/items',
  'GET /batches/:id/samples',
  'POST /batches/:id/submit',
  'POST /batches/:id/approve',
  'POST /batches/:id/reject',
  'POST /batches/:id/pause',
  'POST /batches/:id/resume',
  'POST /batches/:id/cancel',
  'POST /batches/:id/undo',
  'GET /events',
  'GET /events/:key',
  'GET /events/:key/body',
  'POST /events/:key/reveal',
  'POST /events/:key/destinations/:slug/send-now',
  'POST /events/:key/destinations/:slug/redeliver',
  'GET /destinations',
  'GET /destinations/:slug',
  'POST /destinations/:slug/pause',
  'POST /destinations/:slug/resume',
  'GET /audit',
  'GET /audit/export',
  'GET /overview',
];

type Gated = Pick<Route, 'method' | 'line' | 'access'>;

/** The narrowest `access` with which a personal token may call it. */
export function accessNeededFor({ method, line }: Gated): TokenAccess {
  if (method === 'GET' || READING.includes(line)) return 'read';
  return DRAFTING.includes(line) ? 'draft' : 'full';
}

function refuse(detail: string): never {
  throw new Problem('forbidden', detail);
}

/** The other scopes give no ability, so every service but their own refuses them. */
function checkReplayer({ scopes, maker }: ServiceActor, { access }: Gated): void {
  const named = scopes.filter((scope) => access.includes(`scope:${scope}`));
  if (named.length === 0) refuse('This service token cannot do this.');
  if (!maker && named.every((scope) => scope === 'replay')) {
    refuse(
      'This token replays in the name of its maker, who is disabled, has lost the role or has not signed in for too long.',
    );
  }
}

/** Comes before the service, which goes on to check the person's roles. */
export function enforceTokenLimits(actor: Actor, route: Gated, slug?: string): void {
  if (actor.kind === 'service') {
    if (actor.scopes.includes('replay')) checkReplayer(actor, route);
    return;
  }
  const [access, needed] = [accessOf(actor), accessNeededFor(route)];
  if (access === 'read' && needed !== 'read') refuse('This token can only read.');
  if (access === 'draft' && needed === 'full') refuse('This token can only read and draft.');

  const destinations = destinationsOf(actor);
  if (destinations && !KEPT_TO_DESTINATIONS.includes(route.line))
    refuse(`This token is only for the dead letters and events of ${destinations.join(', ')}.`);
  if (slug !== undefined) requireReach(actor, slug);
}
