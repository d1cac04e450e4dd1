import { AUDIT_ACTIONS } from '@/domain/audit/record';
import { PASSWORD } from '@/test/support/access';
import { SENDER_SECRET } from '@/test/support/ledger';
import { bodyOf } from '../../support/driver';
import {
  ADMINS,
  ANYONE,
  AUDITORS,
  ofAnyTeam,
  OPERATORS,
  OWNERS,
  PEOPLE,
  READERS,
  REPORTERS,
  TOP_ADMIN,
  type Named,
} from './callers';
import { PATCH, type World } from './world';

/** `at` fills the path's parameters in order. Either may be a promise. */
export interface Request {
  at?: unknown;
  query?: string;
  body?: unknown;
  /** What an allowed caller gets, where that is not a success. */
  status?: number;
}

/** Who may call a route, and a request that succeeds for them. Everyone else must be refused. */
export type Expectation = [string[], ((w: World, caller: Named) => Request | Promise<Request>)?];

const reason = { reason: 'A sample reason' };
const edit = { baseRevision: 0, patch: PATCH };
/** A refusal can go to the caller's own auditors, with the path that the caller typed. */
const decisions = `action=${AUDIT_ACTIONS.filter((action) => action !== 'access.refused')}`;
const idOf = async (made) => (await made).id;

/** Begun by the caller where they may, and otherwise by someone who may. */
async function ownImport(w: World, caller: Named) {
  const begun = await caller.post('/imports', { fileName: 'sample.csv' });
  return (begun.status === 201 ? begun.body : await w.post('/imports', { fileName: 'sample.csv' }))
    .id;
}

async function approval(w: World) {
  const { id, planHash } = await w.submitted();
  return { at: id, body: { planHash } };
}

async function endpointSecret(w: World) {
  const slug = await w.after(w.endpoint(), '/endpoints/*/secrets', { secret: 'whsec_c2FtcGxl' });
  return { at: [slug, bodyOf(await w.nixie.admin.get(`/endpoints/${slug}`)).secrets[0].id] };
}

/** Taken from the docs, and never from a route's own `access`. */
// prettier-ignore
export const EXPECTED: Record<string, Expectation> = {
  'POST /dead-letters': [REPORTERS, (w) => ({ body: w.report() })],
  'GET /dead-letters': [ofAnyTeam(READERS)],
  'GET /dead-letters/summary': [ofAnyTeam(READERS)],
  'GET /dead-letters/fields': [ofAnyTeam(READERS)],
  'GET /dead-letters/:id': [READERS, (w) => ({ at: w.item() })],
  'GET /dead-letters/:id/body': [OPERATORS, (w) => ({ at: w.item() })],
  'POST /dead-letters/:id/reveal': [OPERATORS, (w) => ({ at: w.item(), body: reason })],
  'POST /dead-letters/:id/copies': [OPERATORS, (w) => ({ at: w.item(), body: { to: 'http://localhost:8080', masked: true } })],
  'POST /dead-letters/:id/notes': [OPERATORS, (w) => ({ at: w.item(), body: { text: 'A note' } })],
  'POST /dead-letters/:id/revisions': [OPERATORS, (w) => ({ at: w.item(), body: { ...edit, ...reason } })],
  'POST /dead-letters/:id/check': [OPERATORS, (w) => ({ at: w.item(), body: edit })],
  'POST /dead-letters/:id/undo': [OPERATORS, (w) => ({ at: w.after(w.item(), '/dead-letters/*/revisions', { ...edit, ...reason }), body: { baseRevision: 1, ...reason } })],

  'GET /dead-letters/export': [ofAnyTeam(READERS), () => ({ query: 'format=csv' })],
  'POST /dead-letters/export': [ofAnyTeam(READERS), async (w) => ({ body: { ids: [await w.item()] } })],
  'POST /imports': [ofAnyTeam(REPORTERS), () => ({ body: { fileName: 'sample.csv' } })],
  'POST /imports/preview': [REPORTERS, (w) => ({ body: [w.report()] })],
  'POST /imports/:id/reports': [REPORTERS, (w, caller) => ({ at: ownImport(w, caller), body: [w.report()] })],
  'POST /imports/:id/finish': [ofAnyTeam(REPORTERS), (w, caller) => ({ at: ownImport(w, caller) })],

  // In capitals, since the reply repeats the text.
  'GET /search': [ofAnyTeam(READERS), (w) => ({ query: `text=${w.slug.toUpperCase()}` })],
  'GET /groups': [ofAnyTeam(READERS)],
  'GET /groups/summary': [ofAnyTeam(READERS)],
  'GET /groups/:id': [READERS, (w) => ({ at: w.group() })],
  'PATCH /groups/:id': [OPERATORS, (w) => ({ at: w.group(), body: { assignee: 'me' } })],
  'GET /groups/:id/sample': [READERS, (w) => ({ at: w.group() })],
  'POST /groups/:id/merges': [OPERATORS, async (w) => ({ at: w.groupApart(), body: { groupId: await w.groupApart() } })],
  'DELETE /groups/:id/merges/:mergedId': [OPERATORS, async (w) => ({ at: await w.mergedGroups() })],
  'POST /groups/:id/splits': [OPERATORS, (w) => ({ at: w.groupApart(), body: { field: 'type' } })],
  'GET /groups/:id/assignees': [OPERATORS, (w) => ({ at: w.group() })],
  'POST /groups/:id/notes': [OPERATORS, (w) => ({ at: w.group(), body: { text: 'A note' } })],
  'GET /groups/:id/correction': [ofAnyTeam(READERS), (w) => ({ at: w.groupWithSteps() })],
  'PUT /groups/:id/correction': [OPERATORS, async (w) => ({ at: w.group(), body: { batchId: await w.corrected() } })],
  'DELETE /groups/:id/correction': [OPERATORS, (w) => ({ at: w.groupWithSteps() })],
  'GET /views': [ofAnyTeam(READERS)],
  'POST /views': [OPERATORS, (w) => ({ body: { name: w.name(), q: 'state:open', team: w.team } })],
  'DELETE /views/:id': [OPERATORS, (w) => ({ at: idOf(w.post('/views', { name: w.name(), q: 'state:open', team: w.team })) })],

  'POST /batches': [OPERATORS, async (w) => ({ body: { action: 'discard', ids: [await w.item()], ...reason } })],
  'GET /batches': [ofAnyTeam(READERS)],
  'GET /batches/:id': [READERS, (w) => ({ at: w.corrected() })],
  'GET /batches/:id/items': [READERS, (w) => ({ at: w.corrected() })],
  'GET /batches/:id/samples': [OPERATORS, (w) => ({ at: w.corrected() })],
  'PATCH /batches/:id': [OPERATORS, (w) => ({ at: w.running(), body: { pace: { ratePerSecond: 1 } } })],
  'POST /batches/:id/submit': [OPERATORS, (w, caller) => ({ at: w.draftOf(caller) })],
  'POST /batches/:id/approve': [OWNERS, approval],
  'POST /batches/:id/reject': [OWNERS, (w) => ({ at: idOf(w.submitted()), body: reason })],
  'POST /batches/:id/pause': [OPERATORS, (w) => ({ at: w.running() })],
  'POST /batches/:id/resume': [OPERATORS, (w) => ({ at: w.after(w.running(), '/batches/*/pause') })],
  'POST /batches/:id/cancel': [OPERATORS, (w) => ({ at: w.running() })],
  'POST /batches/:id/undo': [OPERATORS, (w) => ({ at: w.corrected(), body: reason })],
  'POST /confirmations': [[...ADMINS, 'confirm here'], async (w) => ({ body: { ...(await w.attempted()), outcome: 'processed' } })],

  'POST /rules': [OPERATORS, (w) => ({ body: w.newRule() })],
  'POST /rules/preview': [OPERATORS, (w) => ({ body: w.newRule() })],
  'GET /rules': [ofAnyTeam(READERS), (w) => ({ at: w.rule() })],
  'GET /rules/:slug': [READERS, (w) => ({ at: w.rule() })],
  'PATCH /rules/:slug': [OPERATORS, (w) => ({ at: w.rule(), body: { maxPerDay: 5 } })],
  'DELETE /rules/:slug': [OPERATORS, (w) => ({ at: w.rule() })],
  'POST /rules/:slug/enable': [OPERATORS, (w) => ({ at: w.rule({ enabled: false }) })],
  'POST /rules/:slug/disable': [OPERATORS, (w) => ({ at: w.rule() })],
  'POST /rules/:slug/approve': [OWNERS, (w) => w.post('/rules', w.newRule()).then(({ slug, termsHash }) => ({ at: slug, body: { termsHash } }))],
  'POST /rules/:slug/reject': [OWNERS, (w) => ({ at: w.rule(), body: reason })],
  'POST /rules/stop': [OPERATORS.filter((name) => name.endsWith('everywhere'))],
  'POST /rules/start': [OPERATORS.filter((name) => name.endsWith('everywhere'))],

  'GET /events': [ofAnyTeam(READERS)],
  'GET /events/:key': [READERS, (w) => ({ at: w.event() })],
  'GET /events/:key/body': [OPERATORS, (w) => ({ at: w.event() })],
  'POST /events/:key/reveal': [OPERATORS, (w) => ({ at: w.event(), body: reason })],
  'POST /events/:key/destinations/:slug/send-now': [OPERATORS, (w) => ({ at: [w.retrying(), w.slug], body: reason })],
  'POST /events/:key/destinations/:slug/redeliver': [OPERATORS, (w) => ({ at: [w.delivered(), w.slug], body: reason })],

  'GET /destinations': [ofAnyTeam(READERS)],
  'POST /destinations': [ADMINS, (w) => ({ body: w.newDestination() })],
  'GET /destinations/:slug': [READERS, (w) => ({ at: w.slug })],
  'GET /destinations/:slug/route': [ADMINS, (w) => ({ at: w.slug })],
  'PATCH /destinations/:slug': [ADMINS, (w) => ({ at: w.slug, body: { name: w.name() } })],
  'POST /destinations/:slug/pause': [[...OWNERS, ...ADMINS], (w) => ({ at: w.destination() })],
  'POST /destinations/:slug/resume': [[...OWNERS, ...ADMINS], (w) => ({ at: w.after(w.destination(), '/destinations/*/pause') })],
  'POST /destinations/:slug/archive': [ADMINS, (w) => ({ at: w.destination() })],
  'POST /destinations/:slug/restore': [ADMINS, (w) => ({ at: w.after(w.destination(), '/destinations/*/archive') })],
  'POST /destinations/:slug/merge': [ADMINS, (w) => ({ at: w.placeholder(), body: { to: w.slug, ...reason } })],
  'DELETE /destinations/:slug': [ADMINS, (w) => ({ at: w.destination() })],
  'POST /destinations/:slug/test': [ADMINS, (w) => ({ at: w.slug })],
  'POST /destinations/:slug/lower-items': [ADMINS, (w) => ({ at: w.lowered(), body: reason })],
  'GET /approvers': [READERS, (w) => ({ query: `team=${w.team}` })],
  'POST /configuration': [ADMINS, (w) => ({ body: { destinations: [w.newDestination()] } })],

  'GET /destinations/:slug/retention-preview': [ADMINS, (w) => ({ at: w.slug, query: 'days=30' })],
  'GET /destinations/:slug/path-matches': [ADMINS, (w) => ({ at: w.slug, query: 'path=/card' })],
  'POST /destinations/:slug/legal-hold': [ADMINS, (w) => ({ at: w.destination(), body: reason })],
  'POST /destinations/:slug/legal-hold/release': [ADMINS, (w) => ({ at: w.after(w.destination(), '/destinations/*/legal-hold', reason), body: reason })],
  'POST /dead-letters/:id/legal-hold': [ADMINS, (w) => ({ at: w.item(), body: reason })],
  'POST /dead-letters/:id/legal-hold/release': [ADMINS, (w) => ({ at: w.after(w.item(), '/dead-letters/*/legal-hold', reason), body: reason })],
  'GET /legal-holds': [ofAnyTeam(READERS), (w) => ({ at: w.after(w.item(), '/dead-letters/*/legal-hold', reason) })],
  'POST /dead-letters/:id/erase': [ADMINS, (w) => ({ at: w.closed(), body: reason })],
  'POST /events/:key/erase': [ADMINS, (w) => ({ at: w.delivered(), body: reason })],

  'GET /endpoints': [ofAnyTeam(READERS)],
  'POST /endpoints': [ADMINS, (w) => ({ body: w.newEndpoint() })],
  'GET /endpoints/:slug': [READERS, (w) => ({ at: w.endpoint() })],
  'PATCH /endpoints/:slug': [ADMINS, (w) => ({ at: w.endpoint(), body: { disabled: true } })],
  'POST /endpoints/:slug/archive': [ADMINS, (w) => ({ at: w.endpoint() })],
  'POST /endpoints/:slug/restore': [ADMINS, (w) => ({ at: w.after(w.endpoint(), '/endpoints/*/archive') })],
  'DELETE /endpoints/:slug': [ADMINS, (w) => ({ at: w.endpoint() })],
  'POST /endpoints/:slug/secrets': [ADMINS, (w) => ({ at: w.endpoint(), body: { secret: SENDER_SECRET.slice(0, -4) } })],
  'DELETE /endpoints/:slug/secrets/:id': [ADMINS, endpointSecret],

  'GET /collectors': [ofAnyTeam(ADMINS)],
  'GET /collector-statuses': [ofAnyTeam(READERS)],
  'POST /collectors': [ADMINS, (w) => ({ body: w.newCollector() })],
  'POST /collector-tests': [ADMINS, (w) => ({ body: w.newCollector() })],
  'POST /collector-discoveries': [ADMINS, (w) => ({ body: w.newCollector() })],
  'POST /collectors/:slug/discover': [ADMINS, (w) => ({ at: w.collector() })],
  'GET /collectors/:slug': [ADMINS, (w) => ({ at: w.collector() })],
  'PATCH /collectors/:slug': [ADMINS, (w) => ({ at: w.collector(), body: { name: 'Renamed' } })],
  'DELETE /collectors/:slug': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collectors/:slug/pause': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collectors/:slug/resume': [ADMINS, (w) => ({ at: w.collector({ paused: true }) })],
  'POST /collectors/:slug/acknowledge': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collectors/:slug/mapping-preview': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collectors/:slug/reread': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collector-samples': [ADMINS, (w) => ({ body: w.newCollector() })],
  'POST /collectors/:slug/sample': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collectors/:slug/take-back': [ADMINS, (w) => ({ at: w.collector() })],
  'POST /collectors/:slug/test': [ADMINS, (w) => ({ at: w.collector() })],

  'GET /trace-links': [ofAnyTeam(ADMINS)],
  'POST /trace-links': [ADMINS, (w) => ({ body: w.newTraceLink() })],
  'PATCH /trace-links/:slug': [ADMINS, (w) => ({ at: w.traceLink(), body: { name: 'Logs' } })],
  'DELETE /trace-links/:slug': [ADMINS, (w) => ({ at: w.traceLink() })],

  'GET /alerts': [ofAnyTeam(ADMINS)],
  'GET /alert-channels': [ofAnyTeam(ADMINS)],
  'POST /alert-channels': [ADMINS, (w) => ({ body: w.newChannel() })],
  'GET /alert-channels/:slug': [ADMINS, (w) => ({ at: w.channel() })],
  'PATCH /alert-channels/:slug': [ADMINS, (w) => ({ at: w.channel(), body: { disabled: true } })],
  'DELETE /alert-channels/:slug': [ADMINS, (w) => ({ at: w.channel() })],
  'POST /alert-channels/:slug/test': [ADMINS, (w) => ({ at: w.channel() })],

  'GET /audit': [ofAnyTeam(AUDITORS), () => ({ query: decisions })],
  'GET /audit/verify': [ofAnyTeam(AUDITORS)],
  'GET /audit/status': [ofAnyTeam(AUDITORS)],
  'GET /audit/export': [ofAnyTeam(AUDITORS), () => ({ query: `format=csv&${decisions}` })],
  'GET /overview': [READERS, (w) => ({ query: `destination=${w.slug}` })],

  'GET /setup': [ANYONE],
  'POST /setup/read': [ANYONE, () => ({ body: { token: 'a guess' } })],
  'POST /setup': [ANYONE, () => ({ body: { token: '', email: 'late@example.com', name: 'Late', password: PASSWORD }, status: 409 })],
  'GET /me': [PEOPLE],
  'POST /me/password': [PEOPLE, () => ({ body: { currentPassword: PASSWORD, newPassword: '' }, status: 422 })],
  'POST /tokens': [ADMINS, (w) => ({ body: { name: w.name(), scopes: ['confirm'], destination: w.slug } })],
  'GET /tokens': [PEOPLE],
  'DELETE /tokens/:id': [ADMINS, (w) => ({ at: idOf(w.post('/tokens', { name: w.name(), scopes: ['report'], destination: w.slug })) })],
  'GET /users': [TOP_ADMIN],
  'POST /users': [TOP_ADMIN, (w) => ({ body: w.newPerson() })],
  'PATCH /users/:id': [TOP_ADMIN, (w) => ({ at: w.person(), body: { roles: [{ role: 'viewer', team: w.team }] } })],
  'POST /users/:id/invite': [TOP_ADMIN, (w) => ({ at: w.person() })],
  'DELETE /users/:id/invite': [TOP_ADMIN, (w) => ({ at: w.after(w.person(), '/users/*/invite') })],
  'POST /users/:id/unlink': [TOP_ADMIN, (w) => ({ at: w.linkedPerson() })],
  'POST /invites/read': [ANYONE, () => ({ body: { token: 'a guess' }, status: 404 })],
  'POST /invites/accept': [ANYONE, () => ({ body: { token: 'a guess', password: PASSWORD }, status: 404 })],
  'GET /teams': [ofAnyTeam(READERS)],
  'POST /teams': [TOP_ADMIN, () => ({ body: { slug: 'support', name: 'Support' } })],
  'PATCH /teams/:slug': [TOP_ADMIN, (w) => ({ at: w.team, body: { name: 'Payments' } })],

  // A real server has no such routes, for anyone.
  'GET /demo/receiver': [[]],
  'PUT /demo/receiver/services/:slug': [[], () => ({ at: 'ledger', body: { broken: true } })],
};
