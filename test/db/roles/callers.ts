import { createCaller, type Caller } from '@/test/support/client';
import type { Nixie } from '@/test/support/nixie';
import { bodyOf } from '../../support/driver';

const ROLES = ['viewer', 'operator', 'owner', 'auditor', 'admin'];
const PLACES = { here: 'payments', elsewhere: 'shipping', everywhere: undefined };

const holding = (roles: string[], places = ['here', 'everywhere']) =>
  roles.flatMap((role) => places.map((place) => `${role} ${place}`));

/** Sets of callers, from the lists in docs/access.md. Every object of the test is `here`. */
export const READERS = holding(ROLES);
export const OPERATORS = holding(['operator', 'owner', 'admin']);
export const OWNERS = holding(['owner']);
export const AUDITORS = holding(['auditor', 'admin']);
export const ADMINS = holding(['admin']);
export const TOP_ADMIN = ['admin everywhere'];
export const REPORTERS = [...OPERATORS, 'report here', 'report everywhere'];
export const PEOPLE = [...holding(ROLES, Object.keys(PLACES)), 'no role'];
export const SERVICES = [
  ...holding(['report'], Object.keys(PLACES)),
  ...holding(['confirm'], ['here', 'elsewhere']),
  'metrics everywhere',
];
export const STRANGERS = ['signed out', 'disabled admin', 'revoked token'];
export const ANYONE = [...PEOPLE, ...SERVICES, ...STRANGERS];

/** For a route that is about no one team. The other team gets a reply with nothing of ours in it. */
export const ofAnyTeam = (callers: string[]) => [
  ...callers,
  ...callers
    .filter((name) => name.endsWith(' here'))
    .map((name) => name.replace('here', 'elsewhere')),
];

export type Named = Caller & { id?: string; email?: string; token?: string };

export async function createCallers(nixie: Nixie, destinations: Record<string, string>) {
  const { admin, url } = nixie;
  const callers: Record<string, Named> = { 'signed out': createCaller(url) };
  for (const name of holding(ROLES, Object.keys(PLACES))) {
    const [role, place] = name.split(' ');
    callers[name] = await nixie.person(role, PLACES[place]);
  }
  async function serviceToken(scope: string, destination?: string) {
    const made = bodyOf(
      await admin.post('/tokens', { name: 'Sample', scopes: [scope], destination }),
    );
    return { id: made.id, token: made.token, ...createCaller(url, made.token) };
  }
  for (const name of SERVICES) {
    const [scope, place] = name.split(' ');
    callers[name] = await serviceToken(scope, destinations[place]);
  }

  callers['no role'] = await nixie.person('admin');
  bodyOf(await admin.patch(`/users/${callers['no role'].id}`, { roles: [] }));
  callers['disabled admin'] = await nixie.person('admin');
  bodyOf(await admin.patch(`/users/${callers['disabled admin'].id}`, { disabled: true }));
  callers['revoked token'] = await serviceToken('report');
  await admin.delete(`/tokens/${callers['revoked token'].id}`);
  return callers;
}
