import { sql } from 'drizzle-orm';
import { beforeAll, describe, expect, test } from 'vitest';
import { reindexDestinations } from '@/server/services/lifecycle/items/reindex';
import type { Client } from '../support/client';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';
import { endpointFor } from '../support/ledger';

const t = useIncident();
const IBAN = 'NL91ABNA0417164300';
const SPACED = 'NL91 ABNA 0417 1643 00';
let viewer: Client;
beforeAll(async () => void (viewer = await t.nixie.person('viewer', 'default')));

/** What a person can read of an item and of all that is around it. */
async function seenBy(client: Client, id: string): Promise<string> {
  const { groupId } = await t.driver.item(id);
  const q = `q=destination:${t.slug}`;
  const paths = [
    ...[`/dead-letters/${id}`, `/dead-letters?${q}`, `/groups?${q}`, `/groups/${groupId}`],
    ...[`/destinations/${t.slug}`, '/batches', '/views'],
    ...(client === viewer
      ? []
      : [
          `/dead-letters/${id}/body`,
          `/dead-letters/export?${q}`,
          `/dead-letters/export?${q}&format=csv`,
        ]),
  ];
  let seen = '';
  for (const path of paths) {
    const reply = await client.get(path);
    bodyOf(reply);
    seen += String(reply.bytes);
  }
  return seen;
}

async function storedIn(table: string): Promise<string> {
  const rows = await t.nixie.ctx.db.execute(sql`select r::text from ${sql.identifier(table)} r`);
  return JSON.stringify([...rows]);
}

describe('a credential in error text', () => {
  const message = 'No route to amqp://app:wombatWord@mq/live: refused';
  const cleaned = 'No route to amqp://app:[hidden]@mq/live: refused';

  test('is not stored from a report, a reply or a confirmation', async () => {
    const { driver, receiver } = t;
    const [id] = await driver.report(driver.failure('e', {}, { message }));
    expect((await driver.item(id)).message).toBe(cleaned);
    receiver.respond(() => ({ status: 422, body: '{"error":"Bad call","api_key":"wombatKey"}' }));
    await driver.replay();
    expect((await driver.item(id)).message).toBe('{"error":"Bad call","api_key":"[hidden]"}');
    receiver.respond(() => ({ status: 200 }));
    await driver.replay();
    const event = { source: 'shop', id: 'e' };
    const failed = { destination: t.slug, event, outcome: 'failed', message };
    bodyOf(await t.nixie.admin.post('/confirmations', failed));
    expect(await driver.item(id)).toMatchObject({ state: 'open', message: cleaned });
    for (const table of ['attempts', 'groups', 'search_tokens'])
      expect(await storedIn(table)).not.toMatch(/wombat/i);
  });

  test('goes from a header that records the error, stored now or earlier', async () => {
    const { driver, nixie, operator } = t;
    const headers = [['x-exception-message', message]];
    const [id] = await driver.report(driver.failure('traced', { headers }));
    expect(await storedIn('events')).not.toMatch(/wombat/i);
    await nixie.ctx.db.execute(
      sql`update events set headers = ${JSON.stringify(headers)} where id = 'traced'`,
    );
    expect((await driver.item(id)).headers).toEqual([['x-exception-message', cleaned]]);
    expect(await seenBy(operator, id)).not.toMatch(/wombat/i);
  });

  test('in any other header is never shown, and outlasts a correction that sends it back as shown', async () => {
    const { driver, operator, receiver } = t;
    const url = 'https://shop.example/done?api_key=wombatKey';
    const [id] = await driver.report(driver.failure('linked', { headers: { 'x-callback': url } }));
    expect(await seenBy(operator, id)).not.toMatch(/wombat/i);
    const headers = [...(await driver.item(id)).headers, ['tenant', 'north']];
    bodyOf(
      await operator.post(`/dead-letters/${id}/revisions`, {
        baseRevision: 0,
        reason: 'r',
        headers,
      }),
    );
    await driver.replay();
    expect(receiver.requests[0].headers).toMatchObject({ 'x-callback': url, tenant: 'north' });
  });

  test('that is pasted into a note goes from it', async () => {
    const [id] = await t.driver.reportMany(1);
    const { groupId } = await t.driver.item(id);
    for (const path of [`/dead-letters/${id}/notes`, `/groups/${groupId}/notes`])
      bodyOf(await t.operator.post(path, { text: message }));
    expect(await seenBy(viewer, id)).toContain(cleaned);
    expect(await seenBy(viewer, id)).not.toMatch(/wombat/i);
  });

  test('that makes groups one leaves it snoozed only if all were', async () => {
    const { driver, nixie, slug } = t;
    const ids = await driver.report(
      ...['ant', 'bee'].map((word) => driver.failure(word, {}, { message: word })),
    );
    const snoozedUntil = new Date(Date.now() + 86_400_000).toISOString();
    bodyOf(
      await t.operator.patch(`/groups/${(await driver.item(ids[0])).groupId}`, { snoozedUntil }),
    );
    await nixie.ctx.db.execute(
      sql`update attempts set message = 'password=' || message where destination = ${slug}`,
    );
    await nixie.ctx.db.execute(
      sql`update destinations set reindexed_through = 0 where slug = ${slug}`,
    );
    while (await reindexDestinations(nixie.ctx));
    expect(await driver.groups()).toMatchObject([{ snoozedUntil: null }]);
  });

  test('that is already stored is shown to nobody, and a repeat of its report adds nothing', async () => {
    const { driver, nixie, slug } = t;
    const report = driver.failure('e', {}, { message, lastAttemptAt: '2024-05-01T10:00:00Z' });
    const [id] = await driver.report(report);
    await nixie.ctx.db.execute(
      sql`update attempts set message = ${message} where destination = ${slug}`,
    );
    await nixie.ctx.db.execute(
      sql`update destinations set reindexed_through = 0 where slug = ${slug}`,
    );
    while (await reindexDestinations(nixie.ctx));
    for (const client of [viewer, t.operator])
      expect(await seenBy(client, id)).not.toMatch(/wombat/i);
    expect([await driver.list('wombatWord'), await driver.list('refused')]).toMatchObject([
      [],
      [{ id }],
    ]);
    await driver.report(report);
    expect((await driver.item(id)).timeline).toHaveLength(1);
  });
});

describe('JSON within a string', () => {
  const inner = { order: 'heron', customer: { email: 'egret@example.com' } };
  const body = { Type: 'Notification', Message: JSON.stringify(inner) };
  const maskPaths = ['/Message/customer/email'];

  test('is masked wherever it is read, and sent whole after a correction beside it', async () => {
    const { driver, operator, receiver } = t;
    await t.configure({ maskPaths });
    const event = { body, headers: { 'x-to': inner.customer.email } };
    const [id] = await driver.report(
      driver.failure('e', event, { message: 'egret@example.com left' }),
    );
    expect(await seenBy(operator, id)).not.toContain('egret');
    const shown = JSON.parse(String((await operator.get(`/dead-letters/${id}/body`)).bytes));
    expect(JSON.parse(shown.Message)).toEqual({ order: 'heron', customer: { email: '[hidden]' } });
    expect([await driver.list('egret'), await driver.list('heron')]).toMatchObject([[], [{ id }]]);

    const correct = (step) =>
      operator.post(`/dead-letters/${id}/revisions`, {
        baseRevision: 0,
        reason: 'Why',
        patch: [step],
      });
    const refused = [
      await correct({ op: 'replace', path: '/Message', value: shown.Message }),
      await correct({ op: 'copy', from: '/Message', path: '/Copy' }),
      await correct({ op: 'substitute', path: '/Message', find: 'email', replacement: 'mail' }),
    ];
    expect(refused.map(({ status }) => status)).toEqual([422, 403, 403]);
    bodyOf(await correct({ op: 'replace', path: '/Type', value: 'Other' }));
    await driver.replay();
    expect(JSON.parse(String(receiver.requests[0].body))).toEqual({ ...body, Type: 'Other' });
  });

  test('counts towards a path’s matches, which tell of no hidden key', async () => {
    const { driver, nixie } = t;
    const bodies = [body, body, { Message: '{"customer":{"em' }, { Message: 'Plain' }, 'a=1'];
    await driver.report(...bodies.map((one, n) => driver.failure(`e${n}`, { body: one })));
    const ask = (path) => nixie.admin.get(`/destinations/${t.slug}/path-matches?path=${path}`);
    const count = async (path) => bodyOf(await ask(path));
    expect(await count(maskPaths[0])).toEqual({ sampled: 5, matched: 2, unreadable: 2 });
    expect(await count('/customer/email')).toEqual({ sampled: 5, matched: 2, unreadable: 2 });
    expect(await count('/customer/email&as=visible')).toEqual({
      sampled: 5,
      matched: 0,
      unreadable: 1,
    });
    expect((await ask('customer')).body.errors[0].field).toBe('path');
    await t.configure({ maskPaths: ['/Message/customer'] });
    expect(await count('/Message/customer')).toEqual({ sampled: 5, matched: 2, unreadable: 2 });
    expect((await count(maskPaths[0])).matched).toBeNull();
  });
});

test('a body that cannot be parsed takes its headers and error text with it, until a reveal', async () => {
  const { driver, operator } = t;
  await t.configure({ maskPaths: ['/card'] });
  const headers = { kwargsrepr: "{'card': '5500005555555559'}", 'content-type': 'text/plain' };
  const event = { body: btoa('[[], {"card": "5500005555555559"}]'), headers };
  const [id] = await driver.report(
    driver.failure('e', event, { message: 'Declined 5500005555555559' }),
  );
  for (const client of [viewer, operator])
    expect(await seenBy(client, id)).not.toContain('5500005');
  expect(await driver.list('5500005555555559')).toEqual([]);
  expect(await driver.item(id)).toMatchObject({
    cause: '503 Error text is hidden',
    headers: [
      ['kwargsrepr', '[hidden]'],
      ['content-type', 'text/plain'],
    ],
  });
  bodyOf(
    await operator.post(`/dead-letters/${id}/reveal`, { reason: 'Is it 5500 0055 5555 5559?' }),
  );
  expect((await driver.item(id)).message).toBe('Declined 5500005555555559');
  expect(await storedIn('audit_records')).not.toContain('5555 5559');
});

test('a placeholder’s error text stays readable, less the words of a text body', async () => {
  const report = t.driver.failure(
    'e',
    { body: 'owner=Lapwing' },
    { message: 'No seat for Lapwing' },
  );
  const [id] = await t.driver.report({ ...report, destination: 'unheard-of' });
  expect((await t.driver.item(id)).message).toBe('No seat for [hidden]');
});

describe('typed text', () => {
  async function reportAccount(iban: string): Promise<string> {
    await t.configure({ maskPaths: ['/iban'] });
    return (await t.driver.report(t.driver.failure('e', { body: { iban } })))[0];
  }

  test('of a bulk correction loses the value that its steps write', async () => {
    const { driver } = t;
    const id = await reportAccount('an old account');
    const patch = [{ op: 'replace', path: '/iban', value: IBAN }];
    const first = await driver.draft('correct', { patch, reason: `Pay to ${IBAN}` });
    expect(first.reason).toBe('Pay to [hidden]');
    const borrowed = await driver.draft('correct', { patchFrom: first.id, reason: `To ${SPACED}` });
    expect(borrowed.reason, 'a draft confirms no guess').toBe(`To ${SPACED}`);
    const submitted = await driver.command(borrowed, 'submit');
    expect((await driver.reaches(submitted, { status: 'finished' })).reason).toBe('To [hidden]');
    expect((await seenBy(viewer, id)) + (await storedIn('audit_records'))).not.toContain('ABNA');
  });

  test('of a draft is its writer’s alone, and its query is masked when it is submitted', async () => {
    const { driver, slug } = t;
    const card = '371449635398431';
    await t.configure({ maskPaths: ['/card'] });
    await driver.report(driver.failure('carded', { body: { card } }));
    const draft = await driver.draft('discard', {
      reason: `card ${card}`,
      q: `destination:${slug} -${card} -id:${card}`,
    });
    const read = async () => String((await viewer.get(`/batches/${draft.id}`)).bytes);
    expect(await read()).not.toContain(card);
    expect(await driver.command(draft, 'submit')).toMatchObject({
      reason: 'card [hidden]',
      counts: { applied: 1 },
    });
    expect(await read()).not.toContain(card);
  });

  test('of holds, settings, shared views and links loses hidden values', async () => {
    const { nixie, operator, slug } = t;
    const id = await reportAccount(IBAN);
    const reason = `About ${SPACED}`;
    for (const path of ['legal-hold', 'pause', 'resume'])
      bodyOf(await nixie.admin.post(`/destinations/${slug}/${path}`, { reason }));
    bodyOf(await nixie.admin.post(`/dead-letters/${id}/legal-hold`, { reason }));
    const view = { name: reason, q: `late ${SPACED} state:open`, team: 'default' };
    expect(bodyOf(await operator.post('/views', view))).toMatchObject({
      name: 'About [hidden]',
      q: 'state:open late [hidden]',
    });
    const links = {
      ticketUrl: `https://driver.example/find?q=${encodeURIComponent(SPACED)}&open=1`,
      runbookUrl: 'https://wiki.example/refunds',
    };
    const { groupId } = await t.driver.item(id);
    expect(bodyOf(await operator.patch(`/groups/${groupId}`, links))).toMatchObject({
      ...links,
      ticketUrl: 'https://driver.example/find?q=[hidden]&open=1',
    });
    expect(await seenBy(viewer, id)).not.toContain('ABNA');

    await t.configure({ maskPaths: [], reason });
    await t.configure({ maskPaths: ['/iban'], reason });
    expect(await storedIn('audit_records')).not.toContain('ABNA');
  });

  test('of endpoints, collectors, merges and exports loses hidden values', async () => {
    const { nixie, driver, slug } = t;
    const { admin } = nixie;
    await reportAccount(IBAN);
    const reason = `About ${IBAN}`;
    const endpoint = bodyOf(await admin.post('/endpoints', endpointFor(slug)));
    bodyOf(
      await admin.patch(`/endpoints/${endpoint.slug}`, { name: 'Renamed', disabled: true, reason }),
    );
    bodyOf(await admin.post(`/endpoints/${endpoint.slug}/archive`, { reason }));
    const collector = { slug, kind: 'rabbitmq', url: 'amqp://broker.invalid', queue: 'dead' };
    bodyOf(await admin.post('/collectors', { ...collector, paused: true }));
    bodyOf(await admin.patch(`/collectors/${slug}`, { name: 'Renamed', reason }));
    for (const path of ['resume', 'pause'])
      bodyOf(await admin.post(`/collectors/${slug}/${path}`, { reason }));
    await driver.report({ ...driver.failure('stray'), destination: `${slug}-typo` });
    const { batches } = bodyOf(
      await admin.post(`/destinations/${slug}-typo/merge`, { to: slug, reason }),
    );
    expect(bodyOf(await admin.post(`/batches/${batches[0].id}/submit`)).reason).toBe(
      'About [hidden]',
    );
    for (const path of [
      `/dead-letters/export?q=destination:${slug}+-id:`,
      '/audit/export?eventId=',
    ])
      expect((await admin.get(path + IBAN)).status).toBe(200);
    expect(await storedIn('audit_records')).not.toContain('ABNA');
  });

  test('loses a value that its writer has revealed at another destination', async () => {
    const { operator, slug } = t;
    const id = await reportAccount('ACCT-778899');
    bodyOf(await operator.post(`/dead-letters/${id}/reveal`, { reason: 'To look' }));
    const ids = await t.driver.report({ ...t.driver.failure('e'), destination: `${slug}-other` });
    const batch = await t.driver.submit('discard', { ids, reason: 'Paid to ACCT-778899' });
    expect(batch.reason).toBe('Paid to [hidden]');
  });
});
