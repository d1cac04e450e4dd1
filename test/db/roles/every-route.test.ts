import { and, gt, max, ne } from 'drizzle-orm';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { auditRecords } from '@/db/schema';
import { ROUTES } from '@/server/api/table';
import { KEPT_TO_DESTINATIONS } from '@/server/api/token-limits';
import { SENDER_SECRET } from '@/test/support/ledger';
import { makeWebhook, sendWebhook } from '@/test/support/senders';
import { bodyOf } from '../../support/driver';
import { ANYONE, OPERATORS, STRANGERS } from './callers';
import { EXPECTED, type Request } from './expected';
import { createLimited, type Limited } from './limited';
import { createWorld, OURS, PAYLOAD, type World } from './world';

let w: World;
let limited: Record<string, Limited>;
beforeAll(async () => {
  w = await createWorld();
  limited = await createLimited(w);
  for (const [name, { caller }] of Object.entries(limited)) w.callers[name] = caller;
});
afterAll(() => w.close());

const lineOf = ({ method, path }) => `${method} ${path}`;

async function prepare(route, name: string) {
  const [, make = (): Request => ({})] = EXPECTED[lineOf(route)];
  const { at, query, body, status } = await make(w, w.callers[name]);
  const params = await Promise.all([at].flat());
  const path = route.path.replace(/:\w+/g, () => params.shift()) + (query ? `?${query}` : '');
  return { path, body: route.body && (body ?? {}), status };
}

function send({ method }, name: string, { path, body }) {
  const call = w.callers[name][method.toLowerCase()];
  return method === 'GET' || method === 'DELETE' ? call(path) : call(path, body);
}

/** A refusal may name what the caller named, but a success must hold nothing of another team's. */
function findLeak(name: string, { status, bytes }) {
  if (!OPERATORS.includes(name) && bytes.includes(PAYLOAD)) return 'a payload';
  const isOutsider = !/ (here|everywhere)$/.test(name);
  return isOutsider && status < 300 && bytes.includes(OURS) ? 'our objects' : null;
}

/** Every decision has a record, so this shows whatever a refused request went on to change. */
async function watchDecisions() {
  const { db } = w.nixie.ctx;
  const { seq, action } = auditRecords;
  const [{ last }] = await db.select({ last: max(seq) }).from(auditRecords);
  const isDecision = and(gt(seq, last), ne(action, 'access.refused'));
  return () => db.select({ action }).from(auditRecords).where(isDecision);
}

test('every route has an expectation, and every expectation a route', () => {
  expect(Object.keys(EXPECTED).sort()).toEqual(ROUTES.map(lineOf).sort());
  expect(KEPT_TO_DESTINATIONS.filter((line) => !(line in EXPECTED))).toEqual([]);
});

test.for(ROUTES.map((route) => [lineOf(route), route]))('%s', async ([line, route]) => {
  expect(EXPECTED, 'say who may call it, in expected.ts').toHaveProperty([line]);
  const [allowed, make] = EXPECTED[line];
  const wrong: string[] = [];
  async function attempt(name: string, request, isRight: (status: number) => boolean) {
    const reply = await send(route, name, request);
    if (!isRight(reply.status))
      wrong.push(`${name}: ${reply.status} ${reply.bytes.subarray(0, 200)}`);
    const leak = findLeak(name, reply);
    if (leak) wrong.push(`${name}: saw ${leak}`);
  }

  // The refused go first and share one object. That it then works shows that they had a fair try.
  const isPersonal = make?.length === 2;
  let request = await prepare(route, allowed[0] ?? 'signed out');
  const refused = ANYONE.filter((name) => !allowed.includes(name));
  const requests = [];
  for (const name of refused) requests.push(isPersonal ? await prepare(route, name) : request);
  const listDecisions = await watchDecisions();
  await Promise.all(
    refused.map((name, index) =>
      attempt(name, requests[index], (status) =>
        (STRANGERS.includes(name) ? [401] : [403, 404]).includes(status),
      ),
    ),
  );
  expect(await listDecisions()).toEqual([]);

  for (const [index, name] of allowed.entries()) {
    if (index > 0 && route.method !== 'GET') request = await prepare(route, name);
    const { status: wanted } = request;
    await attempt(name, request, (status) => (wanted ? status === wanted : status < 300));
  }
  expect(wrong).toEqual([]);
});

const GUARDED = ROUTES.filter(({ access, demoOnly }) => !access.includes('public') && !demoOnly);

test.for(GUARDED.map((route) => [lineOf(route), route]))(
  '%s, by limited tokens',
  async ([line, route]) => {
    const wrong: string[] = [];
    async function attempt(name: string, request) {
      const { may, seesOurs, seesPayloads } = limited[name];
      const { status, bytes } = await send(route, name, request);
      const isAllowed = may(line) ?? status !== 403;
      if (isAllowed ? status >= 300 : status !== 403)
        wrong.push(`${name}: ${status} ${bytes.subarray(0, 200)}`);
      if (!seesPayloads && bytes.includes(PAYLOAD)) wrong.push(`${name}: saw a payload`);
      if (!seesOurs && status < 300 && bytes.includes(OURS)) wrong.push(`${name}: saw our objects`);
    }

    const names = Object.keys(limited);
    const refused = names.filter((name) => limited[name].may(line) === false);
    const request = await prepare(route, 'for ours');
    const listDecisions = await watchDecisions();
    await Promise.all(refused.map((name) => attempt(name, request)));
    expect(await listDecisions()).toEqual([]);
    for (const name of names.filter((one) => !refused.includes(one))) await attempt(name, request);
    expect(wrong).toEqual([]);
  },
);

test('GET /metrics', async () => {
  const allowed = [];
  for (const name of [...ANYONE, ...Object.keys(limited)]) {
    const { token } = w.callers[name];
    const headers = token && { authorization: `Bearer ${token}` };
    const { status } = await fetch(`${w.nixie.url}/metrics`, { headers });
    if (status === 200) allowed.push(name);
    else expect(status, name).toBe(STRANGERS.includes(name) ? 401 : 403);
  }
  expect(allowed).toEqual(['admin everywhere', 'metrics everywhere', 'reading', 'drafting']);
});

test.each([
  ['text/html', '<!doctype html><script>alert(1)</script>'],
  ['image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'],
])('a stored %s body is never served as a page', async (type, body) => {
  const { admin, url } = w.nixie;
  const headers = { 'content-type': type, 'content-disposition': 'inline' };
  // With no masks, since those hide a body that is not JSON.
  bodyOf(await admin.patch(`/destinations/${w.slug}`, { maskPaths: [] }));
  const [id] = await w.driver.report(w.driver.failure(w.name(), { headers, body }));
  const eventId = w.name();
  const webhook = makeWebhook('standard', eventId, { secret: SENDER_SECRET, body });
  await sendWebhook(`${url}/in/to-${w.slug}`, {
    body,
    headers: { ...webhook.headers, ...headers },
  });
  const [{ key }] = bodyOf(await admin.get(`/events?id=${eventId}`)).items;
  const accept = { accept: type };

  const replies = {
    'GET /dead-letters/:id/body': await admin.get(`/dead-letters/${id}/body`, accept),
    'GET /events/:key/body': await admin.get(`/events/${key}/body`, accept),
    'GET /dead-letters/export': await admin.get('/dead-letters/export', accept),
    'POST /dead-letters/export': await admin.post('/dead-letters/export', { ids: [id] }, accept),
    'GET /audit/export': await admin.get('/audit/export?format=csv', accept),
  };
  const sendingBytes = ROUTES.filter(
    ({ produces }) => produces && produces[0] !== 'application/json',
  );
  expect(Object.keys(replies).sort()).toEqual(sendingBytes.map(lineOf).sort());
  for (const [line, reply] of Object.entries(replies)) {
    expect(Object.fromEntries(reply.headers), line).toMatchObject({
      'content-type': expect.not.stringMatching(/html|xml|svg/),
      'content-disposition': expect.stringMatching(/^attachment;/),
      'x-content-type-options': 'nosniff',
    });
    if (line.endsWith('/body')) expect(reply.body).toBe(body);
  }
});
