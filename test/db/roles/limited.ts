import { KEPT_TO_DESTINATIONS } from '@/server/api/token-limits';
import { createCaller } from '@/test/support/client';
import { bodyOf } from '../../support/driver';
import type { Named } from './callers';
import type { World } from './world';

/* From docs/access.md. A route that is not named here must refuse these tokens, so a new one needs no entry. */

const READS = ['POST /dead-letters/export', 'POST /dead-letters/:id/check'];
const DRAFTS = ['POST /batches', 'POST /batches/:id/undo'];
/** The others that it may call are asked about a batch that is not its own, or for a discard. */
const REPLAYER_LISTS = [
  'GET /dead-letters',
  'GET /dead-letters/summary',
  'GET /groups',
  'GET /batches',
];

export interface Limited {
  caller: Named;
  /** Whether it must succeed or be refused. Null where either will do, if it shows and changes nothing of ours. */
  may(line: string): boolean | null;
  seesOurs: boolean;
  seesPayloads: boolean;
}

/** All are of one person who holds every role everywhere, so only the token can be what refuses. */
export async function createLimited(w: World): Promise<Record<string, Limited>> {
  const person = await w.nixie.person('admin');
  const roles = [{ role: 'admin' }, { role: 'owner' }];
  bodyOf(await w.nixie.admin.patch(`/users/${person.id}`, { roles }));
  // In the same team, which no role tells from ours.
  const sibling = await w.destination({ slug: 'sibling' });
  async function make(limits: object, may: Limited['may'], sees = {}): Promise<Limited> {
    const { token } = bodyOf(await person.post('/tokens', { name: 'Sample', ...limits }));
    const caller = { token, ...createCaller(w.nixie.url, token) };
    return { caller, may, seesOurs: true, seesPayloads: true, ...sees };
  }
  const reads = (line: string) => line.startsWith('GET') || READS.includes(line);
  const blind = { seesOurs: false, seesPayloads: false };
  const lists = (line: string) => REPLAYER_LISTS.includes(line);

  return {
    reading: await make({ access: 'read' }, reads),
    drafting: await make({ access: 'draft' }, (line) => reads(line) || DRAFTS.includes(line)),
    'for a sibling': await make(
      { destinations: [sibling] },
      (line) => (reads(line) ? null : false),
      blind,
    ),
    'replay here': await make({ scopes: ['replay'], destination: w.slug }, lists, {
      seesPayloads: false,
    }),
    'replay at a sibling': await make({ scopes: ['replay'], destination: sibling }, lists, blind),
    // These two are tried on new destinations, which it does not name.
    'for ours': await make(
      { destinations: [w.slug] },
      (line) =>
        KEPT_TO_DESTINATIONS.includes(line) &&
        !/^POST \/destinations\/:slug\/(pause|resume)$/.test(line),
    ),
  };
}
