import { readFileSync } from 'node:fs';
import { sql } from 'drizzle-orm';
import { describe, expect, test } from 'vitest';
import { fieldQuery } from '@/domain/queries/fields';
import { reindexDestinations } from '@/server/services/lifecycle/items/reindex';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });

const read = async (path: string, q: string, who = t.operator) =>
  bodyOf(await who.get(`${path}?${new URLSearchParams({ q: `destination:${t.slug} ${q}` })}`));

async function expectFound(expected: Record<string, string>, who = t.operator) {
  const found = {};
  for (const q of Object.keys(expected)) {
    const { items } = await read('/dead-letters', q, who);
    found[q] = items
      .map(({ event }) => event.id)
      .sort()
      .join(' ');
  }
  expect(found).toEqual(expected);
}

const unsearched = async (q: string, who = t.operator) =>
  (await read('/dead-letters', q, who)).unsearched;

const report = (events: Record<string, object>) =>
  t.driver.report(...Object.entries(events).map(([id, event]) => t.driver.failure(id, event)));

const correct = async (id: string, edit: object, baseRevision = 0) =>
  bodyOf(
    await t.operator.post(`/dead-letters/${id}/revisions`, {
      baseRevision,
      reason: 'A sample reason',
      ...edit,
    }),
  );

const words = (count: number) => Array.from({ length: count }, (_, n) => `w${n}x`);

describe('fields', () => {
  test('match exactly, and their negations match the rest', async () => {
    await report({
      no: {
        type: 'order.paid',
        body: '{"ship":{"country":"NO"},"total":19.90,"id":9007199254740993,"gift":null}',
        headers: { 'X-Correlation-Id': 'abc' },
      },
      nor: {
        type: 'order_paid',
        body: { ship: { country: 'NOR' }, bill: { country: 'NO' }, total: '19.90', note: '' },
        headers: { 'x-correlation-id': 'abcd' },
      },
      sns: {
        type: 'order.*',
        body: { Message: '{"lines":[{"sku":"A"},{"sku":"B"}]}', shipped: [] },
      },
      none: { body: {} },
    });
    await expectFound({
      'body.ship.country:NO': 'no',
      'body.ship.country:no': '',
      'body.ship.country:NO,NOR body.bill.country:NO': 'nor',
      '-body.ship.country:NO': 'none nor sns',
      'header.x-correlation-ID:abc': 'no',
      '-header.x-correlation-id:abc abc': 'nor',
      'body.total:19.9': 'no',
      'body.total:19.90': 'no nor',
      'body.total:19.900': 'no',
      'body.id:9007199254740993': 'no',
      'body.id:9007199254740992': '',
      'body.gift:null': 'no',
      'body.note:""': 'nor',
      'body.Message.lines.sku:B': 'sns',
      '-body.Message.lines.sku:B': 'no none nor',
      'has:body.ship': 'no nor',
      'has:body.shipped,body.gift': 'no sns',
      '-has:body.ship.country': 'none sns',
      '-has:header.x-correlation-id,body.Message': 'none',
      'type:order.*': 'no sns',
      'type:"order.*"': 'sns',
      'type:order_*,order.paid': 'no nor',
      '-type:order.*': 'none nor',
    });
  });

  test('tell apart values and names of any characters and length', async () => {
    const values = ["a'b\\", 'a\0', 'a%0;', 'a\n', '\ud800', '\ufffd', '%u', 'a=b', '1', '%n1'];
    const long = ['x'.repeat(255) + 'a', 'x'.repeat(255) + 'b', '\ud800'.repeat(256)];
    const keys = ["k'=:*", '\ud800'.repeat(195)];
    const all = [...values, ...long];
    const events = all.map((value) => ({ body: Object.fromEntries(keys.map((k) => [k, value])) }));
    await report({ ...events });
    // A query cannot carry these, but they must not be taken for others.
    const typable = [...all.entries()].filter(([, one]) => one.isWellFormed() && one !== 'a\0');
    await expectFound(
      Object.fromEntries(typable.map(([n, one]) => [fieldQuery(`body.${keys[0]}`, one), `${n}`])),
    );
  });

  test('a negation takes in nothing that is hidden, unread, gone or indexed by an older version', async () => {
    await t.configure({ maskPaths: ['/customer/email', '/card'] });
    const [, , , , old, erased] = await report({
      bare: { body: { customer: {} } },
      hidden: {
        body: { customer: { email: 'ann@example.com' }, card: { pan: '4111' } },
        headers: { 'reply-to': 'ann@example.com', authorization: 'Bearer abcdefgh1234' },
      },
      large: { body: { ids: words(1600), country: 'NO' } },
      text: { body: '<country>NO</country>' },
      old: { body: { country: 'NO' } },
      erased: { body: { country: 'NO' } },
    });
    await t.nixie.ctx.db.execute(
      sql`update search_tokens set tokens = 'mold pno' where dead_letter_id = ${old}`,
    );
    await t.driver.submit('discard', { ids: [erased] });
    bodyOf(
      await t.nixie.admin.post(`/dead-letters/${erased}/erase`, { reason: 'A sample reason' }),
    );
    await expectFound({
      'body.country:NO': '',
      '-body.country:NO': 'bare hidden',
      '-has:body.country': 'bare hidden',
      'body.ids:w7x': 'large',
      'has:body.customer.email': 'hidden',
      'body.customer.email:ann@example.com': '',
      'body.customer.email:[hidden]': '',
      '-body.customer.email:ann@example.com': 'bare',
      '-body.customer.email:bob@example.com': 'bare',
      'has:body.card.pan': '',
      '-has:body.card.pan': 'bare',
      '-has:body.card.cvc': 'bare',
      'header.reply-to:ann@example.com': '',
      '-header.reply-to:bob@example.com': 'bare large text',
      '-header.authorization:x': 'bare large text',
      ann: '',
      abcdefgh1234: '',
    });
    expect(await unsearched('id:old body.country:NO')).toEqual(['partly_indexed']);
    expect(await unsearched('id:large body.country:NO')).toEqual(['partly_indexed']);
    expect(await unsearched('id:large header.a:b')).toEqual([]);
    expect(JSON.stringify(await read('/dead-letters/fields', ''))).not.toMatch(
      /ann@|4111|pan|abcd/,
    );
  });

  test('cannot be probed by a role that reads no payloads there', async () => {
    await report({ a: { body: { city: 'Lyon' }, headers: { trace: 'wombat' } } });
    const viewer = await t.nixie.person('viewer', 'default');
    const mixed = await t.nixie.person('operator', 'other');
    await t.nixie.ctx.db.execute(
      sql`insert into grants (user_id, team, role) values (${mixed.id}, 'default', 'viewer')`,
    );
    for (const who of [viewer, mixed, await t.nixie.person('auditor')]) {
      const probes = ['body.city:Lyon', 'body.city:Nice', 'has:body.city', 'has:body.town'];
      const all = [...probes, 'header.trace:wombat'].flatMap((q) => [q, `-${q}`]);
      const none = Object.fromEntries(all.map((q) => [q, '']));
      await expectFound({ ...none, wombat: '', '-wombat': 'a', shop: 'a' }, who);
      expect(await unsearched('lyon', who)).toEqual(['payloads_denied']);
      expect((await read('/dead-letters/fields', '', who)).items).toEqual([]);
    }
    expect(await unsearched('nice')).toEqual([]);
  });

  test('follow a correction and its undoing, and a new mask', async () => {
    const [id] = await report({
      a: { body: { country: 'NO', zip: '0150' }, headers: { v: 'one' } },
    });
    const patch = [
      { op: 'replace', path: '/country', value: 'SE' },
      { op: 'remove', path: '/zip' },
    ];
    await correct(id, { patch, headers: [['v', 'two']] });
    await expectFound({
      'body.country:NO': '',
      'body.country:SE -has:body.zip header.v:two -header.v:one 0150': 'a',
    });
    const undo = { baseRevision: 1, reason: 'A sample reason' };
    bodyOf(await t.operator.post(`/dead-letters/${id}/undo`, undo));
    await expectFound({ 'body.country:NO -body.country:SE header.v:one': 'a' });

    await t.configure({ maskPaths: ['/country'] });
    await expectFound({ 'body.country:NO': '', '-body.country:SE': '' });
    expect(await unsearched('body.country:NO')).toEqual(['reindexing']);
    const replay = { action: 'replay', q: `destination:${t.slug} 0150`, reason: 'A sample reason' };
    const { body } = await t.operator.post('/batches', replay);
    expect([body.detail, body.leftOut]).toEqual([expect.stringContaining('rebuilt'), undefined]);
    expect((await read('/dead-letters/fields', '')).items).toEqual([]);
    while (await reindexDestinations(t.nixie.ctx));
    await expectFound({ 'body.country:NO': '', 'body.zip:0150 header.v:one': 'a' });
  });

  test('lose a header’s value once any of the item’s bodies hides it', async () => {
    await t.configure({ maskPaths: ['/email'] });
    const [later, earlier] = await report({
      later: { body: { n: 1 }, headers: { to: 'quokka@example.com' } },
      earlier: { body: { email: 'numbat@example.com' }, headers: { to: 'numbat@example.com' } },
    });
    await expectFound({ quokka: 'later' });
    await correct(later, { patch: [{ op: 'add', path: '/email', value: 'quokka@example.com' }] });
    await correct(earlier, { patch: [{ op: 'replace', path: '/email', value: 'x@example.org' }] });
    await expectFound({
      quokka: '',
      numbat: '',
      'header.to:quokka@example.com,numbat@example.com': '',
      'has:header.to': 'earlier later',
    });
  });

  test('are suggested with their values, the most common first', async () => {
    await report({
      a: { body: { to: [{ 'first=name': ['Ann', 'Bo', 'Cy'] }], n: 2 } },
      b: { body: { n: 1, note: 'x'.repeat(100) } },
      c: { body: { n: 2 } },
    });
    const { items } = await read('/dead-letters/fields', '');
    expect(items.filter(({ name }) => name.startsWith('body.'))).toEqual([
      { name: 'body.n', values: ['2', '1'] },
      { name: 'body.note', values: [] },
      { name: 'body.to.first=name', values: ['Ann', 'Bo', 'Cy'] },
    ]);
  });
});

describe('free text', () => {
  test('finds pasted errors, ids in headers, and words of any script', async () => {
    const lines = readFileSync('test/fixtures/search.jsonl', 'utf8').trim().split('\n');
    await t.driver.report(...lines.map((line) => ({ ...JSON.parse(line), destination: t.slug })));
    const traceparent = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';
    await report({ traced: { headers: { traceparent } } });
    await expectFound({
      'NullPointerException: postcode': 'q2',
      'urn:uuid:3f9d2c1a-77aa-4b21-9c55-0d1e2f3a4b5c': 'q1',
      在庫不足: 'q3',
      渋谷区: 'q3',
      lodz: 'q3',
      hauptstrasse: 'q3',
      wombat: 'q5',
      '4bf92f3577b34da6a3ce929d0e0e4736': 'traced',
    });
  });

  test('finds the last field of a 9 kB order, and the end of a long trace', async () => {
    const lines = words(330).map((sku, n) => ({ sku, n: 5000 + n }));
    const body = JSON.stringify({ lines, coupon: 'quokka', pad: words(220), last: 'numbat' });
    expect(body.length).toBeGreaterThan(9000);
    const frames = words(260).map((name) => `\tat a${name}.b${name}(c${name})`);
    const message = `WrapperException\n${frames.join('\n')}\nCaused by: BilbyException`;
    await t.driver.report(t.driver.failure('a', { body }, { message }));
    await expectFound({ 'numbat body.last:numbat bilby -absent -has:body.absent': 'a' });
    expect(await unsearched('absent')).toEqual([]);
  });

  test('says when an item is partly indexed, and leaves it out of a negation', async () => {
    await report({ small: {}, large: { body: [...words(3100), 'quokka'].join(' ') } });
    await expectFound({ w7x: 'large', quokka: '', '-quokka': 'small' });
    expect(await unsearched('quokka')).toEqual(['partly_indexed']);
    expect(await unsearched('quokka id:small')).toEqual([]);
    expect(await unsearched('state:held')).toEqual([]);
  });

  test('has room for the largest tokens, however often an item fails and is corrected', async () => {
    const wide = (seed: number, count: number) =>
      Array.from({ length: count }, (_, n) => `${seed}${n}`.padEnd(60, 'ა'));
    const bodyFor = (seed: number) => JSON.stringify({ a: wide(seed, 2000), seed });
    const [id] = await report({ a: { body: bodyFor(1), headers: { h: wide(0, 900).join(' ') } } });
    for (let seed = 2; seed < 9; seed += 1) await correct(id, { body: bodyFor(seed) }, seed - 2);
    await t.driver.report(t.driver.failure('a', { body: bodyFor(1) }, { message: 'bilby' }));
    await expectFound({
      [`body.a:${wide(1, 1)}`]: '',
      '-body.seed:8': '',
      '-bilby': '',
      shop: 'a',
    });
  });
});

test('a slip in a negation cannot widen a batch, and an export’s record holds no field', async () => {
  await report({
    no: { type: 'test.ping', body: { ship: { country: 'NO' } } },
    se: { type: 'order.paid', body: { ship: { country: 'SE' } } },
  });
  const draft = (term: string) =>
    t.operator.post('/batches', {
      action: 'discard',
      reason: 'A sample reason',
      q: `destination:${t.slug} ${term}`,
    });
  for (const slip of [
    '-body.ship.contry:NO',
    '-body.ship.country:SE,N0',
    '-has:body.shp',
    '-type:tset.*',
    '-ship.country:NO',
  ]) {
    const { status, body } = await draft(slip);
    expect([slip, status, body.position?.start > 0]).toEqual([slip, 422, true]);
  }
  for (const term of ['-body.ship.country:NO', '-type:test.*', 'body.ship.country:SE'])
    expect(bodyOf(await draft(term)).counts.waiting).toBe(1);

  await read('/dead-letters/export', 'body.ship.country:NO');
  const audit = bodyOf(await t.nixie.admin.get(`/audit?action=dead_letter.exported`));
  expect(audit.items[0].details.q).toBe(`destination:${t.slug} …`);
});
