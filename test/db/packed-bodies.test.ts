import { readFileSync } from 'node:fs';
import { brotliDecompressSync, gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sayAmount } from '@/domain/destinations/impact-words';
import { bodyOf, createDriver, until } from '../support/driver';
import { importAs } from '../support/files';
import { useIncident } from '../support/incident';
import { AVRO, framed, PROTOBUF } from '../support/payloads';
import { sendWebhook } from '../support/senders';

const t = useIncident();
const EMAIL = 'sample@example.com';
const REASON = { reason: 'A sample reason' };
const GZIP = [['Content-Encoding', 'gzip']];
const ORDER = `{"customer": {"email": "${EMAIL}"}, "total": 19.90, "currency": "EUR", "city": "Zürich"}`;

async function report(body, { headers = [], message = `No mailbox for ${EMAIL}`, id = 'e' } = {}) {
  const event = { body: undefined, bodyBase64: Buffer.from(body).toString('base64'), headers };
  const [stored] = await t.driver.report(t.driver.failure(id, event, { status: 422, message }));
  return stored;
}
const read = (id, query = '') => t.operator.get(`/dead-letters/${id}/body${query}`);
const shown = async (id) => (await read(id, '?decoded=true')).bytes.toString();
const found = async (words) => (await t.driver.list(words)).length;
const revise = (id, edit, baseRevision = 0) =>
  t.operator.post(`/dead-letters/${id}/revisions`, { baseRevision, ...REASON, ...edit });
const exported = async () =>
  JSON.parse(
    (await t.operator.get(`/dead-letters/export?q=destination:${t.slug}`)).bytes.toString(),
  );

async function configure(settings) {
  await t.configure(settings);
  await until(async () =>
    expect(bodyOf(await t.operator.get(`/destinations/${t.slug}`)).reindexing).toBe(false),
  );
}

const CASES = [
  {
    name: 'gzip',
    body: gzipSync(ORDER),
    headers: GZIP,
    packing: 'gzip',
    mask: '/customer/email',
    amount: { path: '/total', unit: 'major' },
    sum: 'EUR 19.90',
    patch: [{ op: 'replace', path: '/currency', value: 'NOK' }],
    unpack: (bytes) => gunzipSync(bytes),
    corrected: Buffer.from(ORDER.replace('EUR', 'NOK')),
  },
  {
    name: 'Protobuf in gzip',
    bodyFormat: PROTOBUF.format,
    body: gzipSync(PROTOBUF.order),
    headers: GZIP,
    packing: 'gzip, protobuf',
    mask: '/customer/emailAddress',
    amount: { path: '/total_minor', unit: 'minor' },
    sum: 'EUR -19.90',
    patch: [{ op: 'replace', path: '/currency', value: 'NOK' }],
    unpack: (bytes) => gunzipSync(bytes),
    corrected: Buffer.from(PROTOBUF.order.toString('latin1').replace('EUR', 'NOK'), 'latin1'),
  },
  {
    name: 'Avro in Confluent’s framing',
    bodyFormat: { kind: 'avro', schemas: [{ schema: AVRO.schema, schemaId: 7 }] },
    body: framed(7, AVRO.order),
    packing: 'avro',
    mask: '/customer/email',
    amount: { path: '/total', unit: 'major' },
    sum: 'EUR -19.90',
    patch: [{ op: 'replace', path: '/currency', value: 'NOK' }],
    unpack: (bytes) => bytes,
    corrected: framed(
      7,
      Buffer.from(AVRO.order.toString('hex').replace('f83a00', 'f83a02'), 'hex'),
    ),
  },
];

describe.each(CASES)(
  '$name',
  ({ body, headers = [], bodyFormat = null, mask, patch, ...expected }) => {
    test('is viewed, searched and added up decoded, and leaves as it came', async () => {
      const id = await report(body, { headers });
      await configure({ bodyFormat, amount: { ...expected.amount, currencyPath: '/currency' } });
      const decoded = await read(id, '?decoded=true');
      expect(decoded.headers.get('nixie-packing')).toBe(expected.packing);
      expect(JSON.parse(decoded.bytes.toString()).currency).toBe('EUR');
      expect(await found('zurich')).toBe(1);
      expect((await t.driver.draft('replay')).impact.sums.map(sayAmount)).toEqual([expected.sum]);

      expect((await read(id)).bytes).toEqual(body);
      expect((await exported()).event.bodyBase64).toBe(body.toString('base64'));
      await t.driver.replay();
      expect(t.receiver.requests[0].body).toEqual(body);
    });

    test('a hidden value is hidden everywhere, and is sent with the correction', async () => {
      const schema = { properties: { currency: { const: 'NOK' } } };
      await configure({ bodyFormat, maskPaths: [mask], schema });
      const id = await report(body, { headers: [...headers, ['x-for', EMAIL]] });
      expect((await t.driver.item(id)).contract.violations).toEqual([
        { path: '/currency', message: 'must be "NOK"' },
      ]);
      const matches = bodyOf(
        await t.nixie.admin.get(`/destinations/${t.slug}/path-matches?path=/currency`),
      );
      expect(matches).toMatchObject({ sampled: 1, matched: 1 });

      const draft = await t.driver.draft('correct', { patch });
      expect(draft.correction.dryRun).toMatchObject({ changed: 1, contract: { meeting: 1 } });
      const samples = bodyOf(await t.operator.get(`/batches/${draft.id}/samples`));
      expect(samples.items[0].after).toContain('NOK');
      await t.driver.reaches(await t.driver.command(draft, 'submit'), { status: 'finished' });
      const note = bodyOf(
        await t.operator.post(`/dead-letters/${id}/notes`, { text: `Ask ${EMAIL}` }),
      );
      expect(note.message).toBe('No mailbox for [hidden]');

      const download = await read(id, '?revision=0');
      expect(download.headers.get('nixie-masked')).toBe('true');
      const row = await exported();
      for (const text of [await shown(id), download.bytes.toString(), row.event.body])
        expect(text).toMatch(/"email\w*": ?"\[hidden\]"/);
      expect(JSON.stringify([row, samples, note, await t.driver.groups()])).not.toContain(EMAIL);
      expect([await found('zurich'), await found(EMAIL)]).toEqual([1, 0]);

      const replay = await t.driver.draft('replay');
      expect(replay.changes.paths).toMatchObject([
        { path: '/currency', kind: 'changed', hidden: false },
      ]);
      await t.driver.reaches(await t.driver.command(replay, 'submit'), { status: 'finished' });
      expect(expected.unpack(t.receiver.requests[0].body)).toEqual(expected.corrected);
    });
  },
);

describe('a compressed body', () => {
  test('takes a whole payload, exact bytes, or another compression', async () => {
    const id = await report(gzipSync(ORDER), { headers: GZIP });
    expect((await revise(id, { body: ORDER })).body.detail).toBe(
      'This correction changes nothing.',
    );
    bodyOf(await revise(id, { body: '{"a": 1.0}' }));
    expect(gunzipSync((await read(id)).bytes).toString()).toBe('{"a": 1.0}');
    const exact = gzipSync('{"a":2}', { level: 0 });
    bodyOf(await revise(id, { bodyBase64: exact.toString('base64') }, 1));
    expect((await read(id)).bytes).toEqual(exact);
    bodyOf(await revise(id, { body: '{"a":3}', headers: [['Content-Encoding', 'br']] }, 2));
    expect(brotliDecompressSync((await read(id)).bytes).toString()).toBe('{"a":3}');
    bodyOf(await revise(id, { body: '{"a":4}', headers: [] }, 3));
    expect((await read(id)).bytes.toString()).toBe('{"a":4}');
  });

  test('does not tell by a correction’s size whether a guess at a hidden value was right', async () => {
    await configure({ maskPaths: ['/customer/email'] });
    const id = await report(gzipSync(ORDER), { headers: GZIP });
    const { revisions } = bodyOf(
      await revise(id, { patch: [{ op: 'add', path: '/guess', value: 'sample@' }] }),
    );
    expect(revisions.map(({ sizeBytes }) => sizeBytes)).toEqual([gzipSync(ORDER).length, null]);
  });

  test('is kept out of error text that quotes it packed', async () => {
    await configure({ maskPaths: ['/customer/email'] });
    const body = gzipSync(ORDER);
    const message = `Cannot read ${body.toString('base64')} or ${body.toString('hex')} today`;
    const id = await report(body, { headers: GZIP, message });
    expect((await t.driver.item(id)).message).toBe('Cannot read [hidden] or [hidden] today');
  });

  test('that is small and unpacks to much is masked and corrected in a thread', async () => {
    await configure({
      maskPaths: ['/customer/email'],
      amount: { path: '/total', unit: 'major', currency: 'EUR' },
    });
    const large = ORDER + ' '.repeat(1_000_000);
    const id = await report(gzipSync(large), { headers: GZIP });
    const item = bodyOf(await revise(id, { patch: [{ op: 'replace', path: '/total', value: 5 }] }));
    expect(item.message).toBe('No mailbox for [hidden]');
    expect((await shown(id)) === large.replace(EMAIL, '[hidden]').replace('19.90', '5')).toBe(true);
    expect((await t.driver.draft('replay')).impact.sums.map(sayAmount)).toEqual(['EUR 5.00']);
  });
});

describe('a destination’s schemas', () => {
  test('are checked, audited by their digest, applied from a file and removed', async () => {
    const path = `/destinations/${t.slug}`;
    const wrong = {
      ...PROTOBUF.format,
      messages: [{ name: 'shop.Order' }, { name: 'shop.Customer' }],
    };
    expect((await t.nixie.admin.patch(path, { bodyFormat: wrong })).body.errors).toMatchObject([
      { field: 'bodyFormat.messages[1].type' },
    ]);
    expect((await t.operator.patch(path, { bodyFormat: PROTOBUF.format })).status).toBe(403);

    const id = await report(PROTOBUF.order);
    const file = { destinations: [{ slug: t.slug, bodyFormat: PROTOBUF.format }] };
    const apply = async () =>
      JSON.stringify(bodyOf(await t.nixie.admin.post('/configuration', file)));
    expect(await apply()).toMatch(
      /"name":"bodyFormat","from":null,"to":"protobuf, sha256 \w{16}, \d+ bytes"/,
    );
    expect(await apply()).not.toContain('bodyFormat');
    expect(bodyOf(await t.operator.get(path)).bodyFormat).toEqual(PROTOBUF.format);
    await until(async () => expect(await found('kettle')).toBe(1));

    await configure({ bodyFormat: null, expected: { bodyFormat: PROTOBUF.format } });
    expect((await read(id, '?decoded=true')).bytes).toEqual(PROTOBUF.order);
    expect(await found('kettle')).toBe(0);
  });

  test('where masks apply, a field that they lack is in no download and no error text', async () => {
    await configure({ bodyFormat: PROTOBUF.format, maskPaths: ['/tax_id'] });
    const id = await report(PROTOBUF.order, { message: 'CHE-116.281.710 is not registered' });
    expect((await t.driver.item(id)).message).toBe('[hidden] is not registered');
    expect((await read(id)).bytes.toString()).not.toContain('CHE-116');
    expect((await exported()).event.body).not.toContain('CHE-116');
    bodyOf(await t.operator.post(`/dead-letters/${id}/reveal`, REASON));
    expect((await read(id)).bytes).toEqual(PROTOBUF.order);
  });

  test('an approver is told of a change in a field that they lack', async () => {
    await configure({ bodyFormat: PROTOBUF.format });
    const id = await report(PROTOBUF.order);
    const other = Buffer.from(PROTOBUF.order.toString('latin1').replace('CHE', 'DEU'), 'latin1');
    bodyOf(await revise(id, { bodyBase64: other.toString('base64') }));
    expect((await t.driver.draft('replay')).changes.paths).toMatchObject([
      { path: '', kind: 'changed' },
    ]);
  });

  test('a correction that they cannot take fails, and says why', async () => {
    await configure({ bodyFormat: PROTOBUF.format });
    const id = await report(PROTOBUF.order);
    const patch = [{ op: 'replace', path: '/status', value: 'SENT' }];
    expect((await revise(id, { patch })).body.detail).toContain(
      'must be one of NEW, PAID. See /status',
    );
    expect((await t.driver.draft('correct', { patch })).correction.dryRun.reasons).toMatchObject([
      { outcome: 'failed', detail: 'By the schema, status must be one of NEW, PAID' },
    ]);
  });

  const stringAs = (name) => ({
    type: 'record',
    name: 'Entry',
    fields: [{ name, type: 'string' }],
  });
  const ENTRY = Buffer.concat([Buffer.of(EMAIL.length * 2), Buffer.from(EMAIL)]);

  test('an import cannot give a masked item the type that would choose another', async () => {
    const schemas = [{ schema: stringAs('note'), type: 'note' }, { schema: stringAs('email') }];
    await configure({ bodyFormat: { kind: 'avro', schemas }, maskPaths: ['/email'] });
    const options = { destination: t.slug, source: 'shop' };
    await importAs(t.operator, `id,status,body_base64\ne,503,${ENTRY.toString('base64')}`, options);
    await importAs(t.operator, 'id,status,type\ne,503,note', options);
    const [{ id }] = await t.driver.list();
    expect(await shown(id)).toBe('{"email":"[hidden]"}');
  });

  test('a received event is checked and shown decoded, unless its destinations disagree', async () => {
    const formatOf = (name) => ({ kind: 'avro', schemas: [{ schema: stringAs(name) }] });
    await configure({
      bodyFormat: formatOf('email'),
      maskPaths: ['/email'],
      schema: { required: ['email'] },
    });
    const other = { slug: 'copies', url: t.receiver.url, bodyFormat: formatOf('note') };
    bodyOf(await t.nixie.admin.post('/destinations', other));
    const endpoint = {
      scheme: 'bearer',
      secrets: ['a sample secret'],
      destinations: [t.slug, 'copies'],
    };
    bodyOf(await t.nixie.admin.post('/endpoints', { slug: 'entries', ...endpoint }));
    const headers = {
      authorization: 'Bearer a sample secret',
      'webhook-id': 'e',
      'content-encoding': 'gzip',
    };
    const body = gzipSync(ENTRY);
    expect((await sendWebhook(`${t.nixie.url}/in/entries`, { headers, body })).status).toBe(202);
    expect((await t.receiver.waitFor(2)).map((request) => request.body)).toEqual([body, body]);

    const [{ key }] = bodyOf(await t.operator.get('/events')).items;
    const view = async () =>
      (await t.operator.get(`/events/${key}/body?decoded=true`)).bytes.toString();
    expect(await view()).toBe('{"email":"[hidden]"}');
    bodyOf(await t.nixie.admin.patch('/destinations/copies', { maskPaths: ['/other'] }));
    expect(await view()).toBe('[hidden]');
  });

  test('a move to others that give a hidden field another name uncovers nothing', async () => {
    await configure({
      bodyFormat: { kind: 'avro', schemas: [{ schema: stringAs('email') }] },
      maskPaths: ['/email'],
    });
    const bodyFormat = { kind: 'avro', schemas: [{ schema: stringAs('note') }] };
    bodyOf(
      await t.nixie.admin.post('/destinations', { slug: 'notes', url: t.receiver.url, bodyFormat }),
    );
    const id = await report(ENTRY);
    await t.driver.reaches(await t.driver.submit('move', { to: 'notes' }), { status: 'finished' });
    expect(await shown(id)).toBe('{"note":"[hidden]"}');
    expect(await createDriver(t.operator, 'notes').list(EMAIL)).toEqual([]);
  });
});

describe('SNS envelopes', () => {
  const { Messages } = JSON.parse(
    readFileSync(new URL('../fixtures/payloads/sqs-sns-envelope.json', import.meta.url), 'utf8'),
  );
  const reportAll = () =>
    Promise.all(Messages.map(({ Body, MessageId }) => report(Body, { id: MessageId })));

  test.each(['/Message/customer/email', '/customer/email'])(
    '%s hides the email, and the rest is found',
    async (path) => {
      await configure({ maskPaths: [path] });
      const [id] = await reportAll();
      expect(await shown(id)).toBe(Messages[0].Body.replace(EMAIL, '[hidden]'));
      expect((await t.driver.item(id)).message).toBe('No mailbox for [hidden]');
      expect([await found('zurich'), await found('wrapping')]).toEqual([1, 1]);
    },
  );

  test('a contract, an amount and a correction go into the message', async () => {
    const [id] = await reportAll();
    const violations = async (Message) => {
      await t.configure({ schema: { properties: { Message } } });
      return (await t.driver.item(id)).contract.violations;
    };
    expect(await violations({ type: 'string', minLength: 2 })).toEqual([]);
    expect(await violations({ type: 'object', required: ['order', 'city'] })).toEqual([
      { path: '/Message/city', message: 'is required' },
    ]);
    const item = bodyOf(
      await revise(id, { patch: [{ op: 'add', path: '/Message/city', value: 'Oslo' }] }),
    );
    expect(item.contract.violations).toEqual([]);
    await t.configure({ amount: { path: '/Message/order', unit: 'major', currency: 'EUR' } });
    expect((await t.driver.draft('replay')).impact.sums.map(sayAmount)).toEqual(['EUR 3.00']);
  });
});
