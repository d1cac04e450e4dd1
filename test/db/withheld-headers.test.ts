import { randomUUID } from 'node:crypto';
import { eq, sql } from 'drizzle-orm';
import { beforeEach, expect, test } from 'vitest';
import { withheldHeaders } from '@/db/schema';
import { loadWithheld } from '@/server/services/destinations/brokers/withheld';
import { releaseLease, takeLease } from '@/server/services/ingest/collectors/lease';
import { startSession } from '@/server/services/ingest/collectors/session';
import { pruneExpired } from '@/server/services/operations/retention/prune';
import { offerSecret } from '@/server/services/operations/store/check-secret';
import { rotateSecret } from '@/server/services/operations/store/rotate-secret';
import { startSender } from '@/server/worker/send';
import { stepBatches } from '@/test/support/steps';
import { bodyOf, createDriver, type Driver } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });
const TOKEN = 'sample-lock-4711';
const REDACTED = { type: 'redacted', value: '' };
const SECRET = [
  ['lock-token', TOKEN],
  ['trace', `held with ${TOKEN}`],
];
let slug: string;
let driver: Driver;

const addCollector = async (name: string) =>
  bodyOf(
    await t.nixie.admin.post('/collectors', {
      slug: name,
      kind: 'rabbitmq',
      url: `amqp://${name}.invalid`,
      queue: 'dead',
    }),
  );

beforeEach(async () => {
  slug = `shop-${t.slug}`;
  driver = createDriver(t.nixie.admin, `${slug}.orders`);
  await addCollector(slug);
});

async function collect(headers = [...SECRET, ['tenant', 'north']]) {
  const { ctx } = t.nixie;
  const failure = { status: null, message: `Lost ${TOKEN}`, category: null, attempts: 1 };
  const message = {
    ...{ id: 'm1', origin: { queue: 'orders' }, type: null, time: null, orderingKey: null },
    headers,
    body: Buffer.from('{}'),
    failure: { ...failure, firstAttemptAt: null, lastAttemptAt: null },
    redelivered: false,
  };
  const lease = await takeLease(ctx, slug);
  await startSession(ctx, lease, {
    read: async () => ({ messages: [message], cursor: null, more: false }),
    acknowledge: async () => {},
    backlog: async () => 0,
    close: async () => {},
  })();
  await releaseLease(ctx, lease);
  return (await driver.list())[0].id;
}

const toBeSent = (ctx = t.nixie.ctx) =>
  loadWithheld(ctx, slug, {
    destination: { slug: `${slug}.orders` },
    event: { source: slug, id: 'm1' },
    headers: [['lock-token', REDACTED]],
  });
const isStored = async (id: string) =>
  (await t.nixie.ctx.db.$count(withheldHeaders, eq(withheldHeaders.deadLetterId, Number(id)))) > 0;

async function act(action: string, rest = {}) {
  await driver.submit(action, rest);
  while (await stepBatches(t.nixie.ctx));
}

test('a broker’s credential is kept for its replay, and is in no reply and no table in the clear', async () => {
  const { admin, ctx } = t.nixie;
  const id = await collect();
  expect(await toBeSent()).toEqual(SECRET);
  const draft = await driver.draft('replay');
  expect(draft.headers).toMatchObject({ kept: ['lock-token', 'trace', 'tenant'], dropped: [] });
  const item = await driver.item(id);
  expect(item.headers).toContainEqual(['lock-token', REDACTED]);
  const exported = await admin.get(
    `/dead-letters/export?format=jsonl&q=destination:${slug}.orders`,
  );
  expect(exported.bytes.toString()).toContain('lock-token');
  expect(JSON.stringify([draft, item]) + exported.bytes.toString()).not.toContain(TOKEN);

  const tables = await ctx.db.execute<{ name: string }>(
    sql`select tablename as name from pg_tables where schemaname = current_schema()`,
  );
  const pattern = `${TOKEN}|${Buffer.from(TOKEN).toString('hex')}`;
  for (const { name } of tables) {
    const found = sql`select from ${sql.identifier(name)} stored where stored::text ~ ${pattern}`;
    expect(await ctx.db.execute(found), name).toHaveLength(0);
  }
});

test('a value with the shape of a credential is withheld, and an error’s header loses it', async () => {
  const callback = ['callback', 'https://app:wombatWord@example.com/done'];
  const id = await collect([
    SECRET[0],
    callback,
    ['x-exception-message', `No reply from ${callback[1]}`],
  ]);
  expect((await driver.item(id)).headers).toEqual([
    ['lock-token', REDACTED],
    ['callback', REDACTED],
    ['x-exception-message', 'No reply from https://app:[hidden]@example.com/done'],
  ]);
  expect(await toBeSent()).toEqual([SECRET[0], callback]);
});

test('so is one with a name in camel case, or inside a table', async () => {
  const secret = [
    SECRET[0],
    ['TaskToken', 'wombat-1'],
    ['db.password', 'wombat-2'],
    ['ctx', { type: 'json', value: '{"token":"wombatWord3"}' }],
  ];
  const id = await collect(secret);
  expect(JSON.stringify(await driver.item(id))).not.toContain('wombat');
  expect(await toBeSent()).toEqual(secret);
});

test('a later message renews a value, and keeps those that it lacks', async () => {
  await collect();
  await collect([['lock-token', 'renewed']]);
  expect(await toBeSent()).toEqual([['lock-token', 'renewed'], SECRET[1]]);
});

test('a correction can remove a credential, and cannot replace it', async () => {
  const id = await collect();
  const correct = (headers) =>
    t.nixie.admin.post(`/dead-letters/${id}/revisions`, { baseRevision: 0, reason: 'r', headers });
  expect((await correct([['lock-token', 'typed']])).body.detail).toMatch(/Leave it as it is/);
  bodyOf(await correct([['trace', REDACTED]]));
  expect((await driver.draft('replay')).headers.kept).toEqual(['trace']);
});

test('it goes neither over HTTP nor through another collector', async () => {
  await collect();
  await addCollector(`other-${slug}`);
  const elsewhere = { slug: `elsewhere-${slug}`, collector: `other-${slug}`, queue: 'orders' };
  bodyOf(await t.nixie.admin.post('/destinations', elsewhere));
  await act('move', { to: elsewhere.slug });
  driver = createDriver(t.nixie.admin, elsewhere.slug);
  const { headers } = await driver.draft('replay');
  expect(headers.dropped).toContainEqual({ name: 'lock-token', reason: 'withheld' });

  await act('move', { to: t.slug });
  await t.driver.submit('replay');
  await startSender(t.nixie.ctx, t.slug, new AbortController().signal).done;
  expect(t.receiver.requests[0].headers.tenant).toBe('north');
  expect(JSON.stringify(t.receiver.requests[0].headers)).not.toContain(TOKEN);
});

test('it follows a rotation of the secret, also one that dies before its commit', async () => {
  const { ctx } = t.nixie;
  await collect();
  await offerSecret(ctx.db, ctx.secret);
  const keys = { secret: randomUUID(), previous: ctx.secret, ranBy: 'root' };
  await ctx.db.execute(sql`alter table audit_records add constraint dies check (false) not valid`);
  await expect(rotateSecret(ctx.db, keys)).rejects.toThrow();
  await ctx.db.execute(sql`alter table audit_records drop constraint dies`);
  expect(await toBeSent()).toEqual(SECRET);

  await rotateSecret(ctx.db, keys);
  await expect(toBeSent()).rejects.toThrow('do not open');
  ctx.secret = keys.secret;
  expect(await toBeSent()).toEqual(SECRET);
});

test('it goes with an erasure', async () => {
  const id = await collect();
  await act('discard');
  expect(await isStored(id)).toBe(true);
  bodyOf(await t.nixie.admin.post(`/dead-letters/${id}/erase`, { reason: 'Asked for' }));
  expect(await isStored(id)).toBe(false);
  await collect();
  expect(await isStored(id)).toBe(false);
});

test('it goes with pruning, and comes back with the message', async () => {
  const id = await collect();
  await act('resolve');
  bodyOf(await t.nixie.admin.patch(`/destinations/${slug}.orders`, { retentionDays: 1 }));
  await t.nixie.store.advanceClock(2 * 86_400_000);
  while (await pruneExpired(t.nixie.ctx));
  expect(await isStored(id)).toBe(false);
  await collect();
  expect(await toBeSent()).toEqual(SECRET);
});
