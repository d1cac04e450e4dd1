import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROLES } from '@/domain/access/roles';
import { ROUTES } from '@/server/api/table';
import { createCaller, signInClient, type Caller } from '../support/client';
import { createTestStore } from '../support/database';
import { bodyOf, until } from '../support/driver';
import { workMarkedStore } from '../support/marked-store';
import { createMarkers, SPELLINGS } from '../support/markers';
import { startNixieProcess } from '../support/process';
import { startReceiver } from '../support/receiver';
import { cookiesOf, postSignIn } from '../support/session';

/** Where the bodies, and the errors that quote them, are kept as they came. */
const TABLES_OF_PAYLOADS = ['attempts', 'conflicts', 'corrections', 'events', 'revisions', 'rules'];
/** The other forms of a route's reply. */
const QUERIES = {
  '/dead-letters/:id/body': ['revision=0', 'revision=1', 'conflict=1'],
  '/dead-letters/export': ['format=csv', 'revision=original'],
  '/audit': ['limit=500'],
  '/audit/export': ['format=csv'],
  '/approvers': ['team=default'],
  '/destinations/:slug/retention-preview': ['days=1'],
  '/destinations/:slug/path-matches': ['path=/card'],
  '/batches': ['status=draft'],
  '/search': ['text=1', 'text=2', 'text=Porto', 'text=ledger'],
};

const markers = createMarkers();
const password = markers.secret('password');
/** Every reply, with its headers, by whom it was for. */
const heard: { who: string; request: string; text: string }[] = [];
const people: Record<string, Caller> = {};
let store, receiver, nixie, revealed;

/** Each write has an Idempotency-Key, so that its reply is stored too. */
function overhear(who: string, caller: Caller): Caller {
  const calls = ['get', 'post', 'put', 'patch'].map((method) => {
    const call = async (path: string, body?: unknown) => {
      const key = { 'idempotency-key': randomUUID() };
      const reply = await (method === 'get' ? caller.get(path) : caller[method](path, body, key));
      heard.push({
        who,
        request: `${method} ${path}`,
        text: `${[...reply.headers]} ${reply.bytes}`,
      });
      return reply;
    };
    return [method, call];
  });
  return Object.fromEntries(calls);
}

async function signIn(who: string) {
  const client = await signInClient(nixie.url, `${who}@example.com`, password);
  markers.watch('secret', `the token of ${who}`, client.token);
  people[who] = overhear(who, client);
}

/** What the replies since the last look hold that their callers may not see. */
function findLeaks() {
  return heard.splice(0).flatMap(({ who, request, text }) => {
    const mayHold = (kind) =>
      (kind === 'hidden' && who === 'revealer') ||
      // A page comes with the list of destinations.
      (kind === 'query' && who === 'admin' && /^page | \/destinations/.test(request));
    const kinds = (['secret', 'hidden', 'query'] as const).filter((kind) => !mayHold(kind));
    return markers.find(text, kinds).map((name) => `${name} in ${request} for ${who}`);
  });
}

/** A path for each thing that the list before its parameter has. */
async function fill(path: string): Promise<string[]> {
  const [, list, name, rest] = /^(.*?)\/[:[](\w+)]?(.*)$/.exec(path) ?? [];
  if (!list) return [path];
  const { body } = await people.admin.get(list.replace(/^\/settings/, ''));
  const values = body.items?.map((item) => item[name]) ?? ['1'];
  return (await Promise.all(values.map((value) => fill(`${list}/${value}${rest}`)))).flat();
}

async function fetchCookie(who: string) {
  const email = `${who}@example.com`;
  const signedIn = await postSignIn(nixie.url, 'credentials', { email, password });
  const cookie = cookiesOf(signedIn).find((one) => one.includes('session-token'));
  markers.watch('secret', `the session of ${who}`, cookie.split('=')[1]);
  return cookie;
}

beforeAll(async () => {
  store = await createTestStore();
  receiver = await startReceiver();
  const database = new URL(store.databaseUrl);
  database.password ||= markers.secret('database');
  nixie = await startNixieProcess({
    env: {
      DATABASE_URL: database.href,
      NIXIE_DATA_DIR: store.dataDir,
      NIXIE_LOG_LEVEL: 'debug',
      NIXIE_SECRET: markers.secret('master'),
      NIXIE_OIDC_ISSUER: receiver.url,
      NIXIE_OIDC_CLIENT_ID: 'nixie',
      NIXIE_OIDC_CLIENT_SECRET: markers.secret('oidc'),
      NIXIE_ADMIN_EMAIL: 'admin@example.com',
      NIXIE_ADMIN_PASSWORD: password,
    },
  });
  await signIn('admin');
  for (const who of [...ROLES.filter((role) => role !== 'admin'), 'revealer']) {
    const roles = [{ role: who === 'revealer' ? 'operator' : who }];
    const person = { email: `${who}@example.com`, name: `Sample ${who}`, password, roles };
    bodyOf(await people.admin.post('/users', person));
    await signIn(who);
  }
  people.nobody = overhear('nobody', createCaller(nixie.url));

  // The one reply that may hold a secret is the one that makes it, and that reply is stored.
  const invited = { email: 'invited@example.com', name: 'Sample invited', roles: [] };
  const { id } = bodyOf(await people.admin.post('/users', invited));
  const [, invite] = bodyOf(await people.admin.post(`/users/${id}/invite`)).url.split('#');
  heard.pop();
  markers.watch('secret', 'an invite', invite);
  bodyOf(await people.nobody.post('/invites/read', { token: invite }));
  const made = await people.admin.post('/tokens', { name: 'Sample token', scopes: ['report'] });
  heard.pop();
  markers.watch('secret', 'a service token', bodyOf(made).token);
  const mistyped = {
    name: 'Sample token',
    email: 'admin@example.com',
    password: markers.secret('typo'),
  };
  expect((await people.nobody.post('/tokens', mistyped)).status).toBe(401);

  revealed = await workMarkedStore({ markers, receiver, ...people });
});

afterAll(async () => {
  await nixie?.kill();
  await receiver.close();
  await store.close();
});

test('no marker is in the reply to a write', () => {
  expect(findLeaks()).toEqual([]);
});

test('the search can fail: it finds every spelling, and what a reveal shows', async () => {
  for (const spell of SPELLINGS) expect(markers.find(spell('ZqibanX4 "é'))).toEqual(['iban']);
  const shown = async (path) => markers.find((await people.revealer.get(path)).bytes.toString());
  expect(await shown(`/dead-letters/${revealed.refund}/body`)).toEqual(['iban', 'total']);
  expect(await shown(`/dead-letters/${revealed.refund}`)).toContain('iban');
  expect(await shown(`/events/${revealed.key}/body`)).toEqual(['received']);
  const sent = receiver.requests.map(
    ({ path, rawHeaders, body }) => `${path} ${rawHeaders} ${body}`,
  );
  expect(markers.find(sent.join())).toEqual(
    expect.arrayContaining(['bearer', 'basic', 'apikey', 'query', 'iban', 'bulk', 'key', 'form']),
  );
  expect(markers.find(sent.join())).not.toContain('captured');
});

test('no marker is in the reply of any GET route, to any role', async () => {
  const neverRead = [];
  for (const route of ROUTES.filter(({ method, demoOnly }) => method === 'GET' && !demoOnly)) {
    const queries = ['', ...(QUERIES[route.path] ?? [])];
    const paths = (await fill(route.path)).flatMap((path) =>
      queries.map((query) => `${path}?${query}`),
    );
    const statuses = [];
    for (const path of paths) {
      const replies = await Promise.all([...ROLES, 'nobody'].map((who) => people[who].get(path)));
      statuses.push(...replies.map(({ status }) => status));
    }
    expect(Math.max(...statuses), route.path).toBeLessThan(500);
    if (!statuses.includes(200)) neverRead.push(route.path);
  }
  expect(neverRead, 'routes that the marked store has nothing for').toEqual([]);
  expect(findLeaks()).toEqual([]);
});

test('no refusal repeats a secret that it was sent', async () => {
  const secret = markers.secret('refused');
  const bodies = [
    {
      password: secret,
      secret,
      url: `http://${secret} `,
      headers: { a: `${secret}\n.` },
      unknown: secret,
    },
    `{"password": ${secret}}`,
  ];
  for (const { method, path, demoOnly } of ROUTES.filter(({ body }) => body)) {
    const [example = path] = demoOnly ? [] : await fill(path);
    for (const body of bodies) {
      expect(
        (await people.admin[method.toLowerCase()](example, body)).status,
        path,
      ).toBeGreaterThan(399);
    }
  }
  expect(findLeaks()).toEqual([]);
});

test('search matches no marker, and does match a visible value', async () => {
  const count = async (q) => bodyOf(await people.admin.get(`/dead-letters/summary?q=${q}`)).total;
  expect([await count('Zq'), await count('7351902468'), await count('Porto')]).toEqual([0, 0, 1]);
});

test('no marker is in a page or a metric', async () => {
  const pages = readdirSync('app/(console)', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('page.tsx'))
    .map((file) => `/${file.replace(/\/?page.tsx$/, '')}`);
  const paths = (await Promise.all(pages.map(fill))).flat();
  expect(paths).toContain(`/dead-letters/${revealed.refund}/correct`);
  async function open(who: string, kind: string, paths: string[]) {
    const headers = { cookie: await fetchCookie(who) };
    for (const path of paths) {
      const reply = await fetch(nixie.url + path, { headers });
      expect([reply.status, reply.url.includes('sign-in')], path).toEqual([200, false]);
      heard.push({ who, request: `${kind} ${path}`, text: await reply.text() });
    }
  }
  for (const who of ['admin', 'operator', 'auditor']) await open(who, 'page', paths);
  await open('admin', 'get', ['/api/auth/providers', '/api/auth/session', '/metrics']);
  expect(findLeaks()).toEqual([]);
});

test('no marker is in an alert', async () => {
  await store.advanceClock(2 * 60_000);
  const readAlerts = () =>
    receiver.requests
      .filter(({ path }) => path.startsWith('/alerts'))
      .map(({ body }) => body)
      .join();
  await until(() => expect(readAlerts()).toContain('group.opened'));
  await until(() => expect(readAlerts()).toContain('approval.decided'));
  expect(markers.find(readAlerts())).toEqual([]);
});

test('no secret is in the database, and hidden values are only where payloads are kept', async () => {
  const tables = await store.db.execute(
    sql`select tablename as name from pg_tables where schemaname = 'public' order by 1`,
  );
  const holding = { secret: [], hidden: [], query: [] };
  for (const { name } of tables) {
    const rows = await store.db.execute(sql`select t::text as row from ${sql.identifier(name)} t`);
    const text = rows.map(({ row }) => row).join();
    holding.secret.push(...markers.find(text, ['secret']).map((marker) => `${marker} in ${name}`));
    for (const kind of ['hidden', 'query'] as const) {
      if (markers.find(text, [kind]).length > 0) holding[kind].push(name);
    }
  }
  expect(holding).toEqual({
    secret: [],
    hidden: TABLES_OF_PAYLOADS,
    query: ['batches', 'destinations'],
  });
});

test('no marker is in the log', async () => {
  const { output } = await nixie.stop();
  expect(output).toContain('/dead-letters');
  expect(markers.find(output)).toEqual([]);
});
