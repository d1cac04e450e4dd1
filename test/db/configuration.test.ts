import { expect, test } from 'vitest';
import { auditAllowances } from '@/db/schema';
import { CLEARABLE } from '@/domain/setup/configuration';
import { MOST_AN_HOUR } from '@/server/services/audit/allowance';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const incident = useIncident({ worker: false });

const apply = (body, who = incident.nixie.admin) => who.post('/configuration', body);
const newestRecord = async () => bodyOf(await incident.nixie.admin.get('/audit?limit=1')).items[0];

function sample(slug: string) {
  const signing = { scheme: 'stripe', secret: 'whsec_sample' };
  return {
    teams: [{ slug, name: 'Sample team' }],
    destinations: [
      { slug, team: slug, url: incident.receiver.url, signing, schema: { type: 'object' } },
    ],
    endpoints: [{ slug, scheme: 'github', secrets: ['one', 'two'], destinations: [slug] }],
    collectors: [
      { slug, kind: 'rabbitmq', url: 'amqp://a:sample@127.0.0.1:1', queue: slug, team: slug },
    ],
  };
}

test('applying twice changes nothing and records nothing', async () => {
  const first = bodyOf(await apply(sample('twice')));
  expect(first.changes.map(({ section, action }) => `${action} ${section}`)).toEqual(
    ['teams', 'destinations', 'endpoints', 'collectors'].map((section) => `create ${section}`),
  );
  const record = await newestRecord();
  const endpoint = bodyOf(await incident.nixie.admin.get('/endpoints/twice'));

  expect(bodyOf(await apply(sample('twice')))).toMatchObject({ changes: [], unchanged: 4 });
  expect(await newestRecord()).toEqual(record);
  expect(bodyOf(await incident.nixie.admin.get('/endpoints/twice'))).toEqual(endpoint);
  expect(bodyOf(await incident.nixie.admin.get('/audit/verify')).ok).toBe(true);
});

test('one bad entry is named, and keeps all the others out', async () => {
  const bad = sample('whole');
  bad.endpoints[0].destinations = ['missing'];
  const { status, body } = await apply(bad);
  expect([status, body.errors[0].field]).toEqual([422, 'endpoints[0].destinations']);
  expect((await incident.nixie.admin.get('/destinations/whole')).status).toBe(404);

  const repeated = await apply({ destinations: [{ slug: 'a' }, { slug: 'a' }] });
  expect(repeated.body.detail).toBe('destinations[1].slug: Given twice');
});

test('a dry run tells what would be voided, and binds what is then applied', async () => {
  const { driver, slug, receiver } = incident;
  await incident.configure({ sensitivity: 'customer_facing' });
  await driver.reportMany(2);
  const batch = await driver.submit('replay');
  const moved = { destinations: [{ slug, url: `${receiver.url}/new`, concurrency: 3 }] };

  const { planHash, changes } = bodyOf(await apply({ ...moved, dryRun: true }));
  expect(changes[0].consequences).toEqual([expect.stringMatching(/voided the replay of 2/)]);
  expect((await driver.batch(batch.id)).status).toBe('awaiting_approval');

  await incident.configure({ concurrency: 7 });
  expect((await apply({ ...moved, planHash })).status).toBe(409);
  expect((await driver.batch(batch.id)).status).toBe('awaiting_approval');
});

test('the admin of one team sets only what is that team’s', async () => {
  const admin = await incident.nixie.person('admin', 'own');
  const teams = [{ slug: 'own', name: 'own' }];
  const destinations = [{ slug: 'own', team: 'own', url: incident.receiver.url }];
  expect(bodyOf(await apply({ teams, destinations }, admin)).changes).toHaveLength(1);
  const others = { destinations: [{ slug: incident.slug, concurrency: 1 }], dryRun: true };
  expect((await apply(others, admin)).status).toBe(403);
});

test('a refused entry is recorded for the team whose settings it was about', async () => {
  const admin = await incident.nixie.person('admin', 'other');
  const reply = await apply({ destinations: [{ slug: incident.slug, concurrency: 1 }] }, admin);
  expect(reply.body.detail).toMatch(/^destinations\[0]/);
  expect(await newestRecord()).toMatchObject({ action: 'access.refused', team: 'default' });
});

test('a queue can be made with its collector, and with an endpoint that names it', async () => {
  const file = {
    ...sample('queued'),
    destinations: [{ slug: 'queued', team: 'queued', collector: 'queued', queue: 'orders' }],
  };
  expect(bodyOf(await apply(file)).changes).toHaveLength(4);
  expect(bodyOf(await apply(file))).toMatchObject({ changes: [], unchanged: 4 });
});

test('a file whose second apply would undo its collector’s masks is refused', async () => {
  const collector = {
    slug: 'table',
    kind: 'postgres',
    url: 'postgres://sample@127.0.0.1:1/shop',
    queue: 'failed',
    options: { destination: 'masked' },
    maskPaths: ['/card'],
  };
  const file = (maskPaths) => ({
    destinations: [{ slug: 'masked', url: incident.receiver.url, maskPaths }],
    collectors: [collector],
  });
  expect((await apply(file(['/name']))).body.errors).toEqual([
    { field: 'destinations[0].maskPaths', message: expect.stringContaining('["/name","/card"]') },
  ]);
  expect(bodyOf(await apply(file(['/name', '/card']))).changes).toHaveLength(2);
  expect(bodyOf(await apply(file(['/name', '/card']))).changes).toEqual([]);
});

test('the reason is in every record, also of what is new', async () => {
  const reason = 'Commit 4f2a';
  bodyOf(await apply({ ...sample('reasoned'), reason }));
  const { items } = bodyOf(await incident.nixie.admin.get('/audit?limit=4'));
  expect(items.map((record) => [record.action, record.reason])).toEqual(
    ['endpoint', 'collector', 'destination', 'team'].map((noun) => [`${noun}.created`, reason]),
  );
});

test('secrets that are compared and not applied leave a record, and are refused past its bound', async () => {
  const file = sample('compared');
  bodyOf(await apply(file));
  const details = {
    compared: ['collector', 'destination', 'endpoint'].map((noun) => `${noun} compared`),
  };
  const admin = await incident.nixie.person('admin', 'compared');
  let { seq } = await newestRecord();
  for (const rest of [{ dryRun: true }, { planHash: 'another' }]) {
    await apply({ ...file, ...rest }, admin);
    seq += 1;
    expect(await newestRecord()).toMatchObject({
      seq,
      action: 'secret.compared',
      team: 'compared',
      details,
    });
  }

  await incident.nixie.ctx.db.update(auditAllowances).set({ used: MOST_AN_HOUR });
  expect((await apply(file, admin)).status).toBe(429);
  bodyOf(
    await apply({ destinations: [{ slug: 'compared', concurrency: 2 }], dryRun: true }, admin),
  );
  expect((await newestRecord()).seq).toBe(seq);
  await incident.nixie.store.advanceClock(3_600_000);
});

test('alert channels are made, compared by their secrets too, and shown without them', async () => {
  const url = `${incident.receiver.url}/v2/enqueue`;
  const file = (routingKey: string, rest = {}) => ({
    teams: [{ slug: 'paged', name: 'Paged' }],
    alertChannels: [
      { slug: 'pager', kind: 'pagerduty', url, routingKey, team: 'paged', ...rest },
      { slug: 'chat', kind: 'slack', url: `${incident.receiver.url}/marker` },
    ],
  });
  const [old, next] = ['1', '2'].map((digit) => 'marker'.padEnd(32, digit));
  const made = bodyOf(await apply(file(old)));
  expect(made.changes[1]).toMatchObject({ section: 'alertChannels', action: 'create' });
  expect(made.changes[1].fields).toContainEqual({ name: 'team', from: null, to: 'paged' });
  expect(bodyOf(await apply(file(old)))).toMatchObject({ changes: [], unchanged: 3 });

  const drift = bodyOf(await apply({ ...file(next, { disabled: true }), dryRun: true }));
  expect(drift.changes).toMatchObject([
    { fields: [{ name: 'disabled', from: false, to: true }], secretsReplaced: ['routingKey'] },
  ]);
  expect(await newestRecord()).toMatchObject({ action: 'secret.compared' });
  expect(bodyOf(await apply(file(old))).changes).toEqual([]);
  expect(JSON.stringify([made, drift])).not.toContain('marker');
  expect((await apply(file(old, { kind: 'teams' }))).body.errors).toMatchObject([
    { field: 'alertChannels[0].kind' },
  ]);
});

test('what a merged field has beyond the file is named and kept, and null empties a list or a map', async () => {
  const slug = 'merged';
  const file = (destination: object, collector: object) => ({
    destinations: [{ slug, url: incident.receiver.url, ...destination }],
    collectors: [
      { slug, kind: 'rabbitmq', url: 'amqp://a@127.0.0.1:1', queue: slug, ...collector },
    ],
  });
  const lists = { maskPaths: ['/card'], visiblePaths: ['/id'] };
  const full = file(
    {
      ...lists,
      headers: { 'X-A': '1', 'x-b': '2' },
      retry: { maxAttempts: 2 },
      statusMap: { 409: 'already_processed' },
    },
    {
      ...lists,
      credentials: { password: 'sample' },
      mapping: { id: 'x-id', type: 'x-type' },
      options: { originQueue: 'work' },
    },
  );
  expect(bodyOf(await apply(full)).unlisted).toEqual([]);
  const less = file({ headers: { 'X-A': '1' } }, { mapping: { id: 'x-id' } });
  expect(bodyOf(await apply(less))).toMatchObject({
    changes: [],
    unlisted: [
      { section: 'destinations', slug, names: ['headers.x-b'] },
      { section: 'collectors', slug, names: ['mapping.type'] },
    ],
  });

  const nulls = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, null]));
  const cleared = file(nulls(CLEARABLE.destinations), nulls(CLEARABLE.collectors));
  const { changes } = bodyOf(await apply(cleared));
  expect(
    changes.map(({ fields }) => Object.fromEntries(fields.map(({ name, to }) => [name, to]))),
  ).toEqual([
    { maskPaths: [], visiblePaths: [], headerNames: [], retry: {}, statusMap: {} },
    { maskPaths: [], visiblePaths: [], credentialNames: ['username'], mapping: {}, options: {} },
  ]);
  expect(bodyOf(await apply(cleared))).toMatchObject({ changes: [], unlisted: [] });
});
