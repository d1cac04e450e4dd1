import { afterEach, expect, test } from 'vitest';
import { traceLinks } from '@/db/schema';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });
afterEach(async () => void (await t.nixie.ctx.db.delete(traceLinks)));

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const traceparent = `00-${TRACE}-00f067aa0ba902b7-01`;
const TRACE_URL = `https://traces.example.com/trace/${TRACE}`;

async function addLinks() {
  const links = [
    { slug: 'a', name: 'Trace', url: 'https://traces.example.com/trace/{traceId}' },
    { slug: 'b', name: 'Logs', url: 'https://logs.example.com/{correlationId}' },
  ];
  bodyOf(await t.nixie.admin.post('/configuration', { traceLinks: links }));
}
const report = async (event: object) =>
  (await t.driver.report(t.driver.failure(crypto.randomUUID(), event)))[0];
const urlsOf = async (id: string) => (await t.driver.item(id)).traceLinks.map(({ url }) => url);

test('ids are read from headers, broker properties and CloudEvents attributes', async () => {
  await addLinks();
  const asBytes = { type: 'bytes', value: Buffer.from(traceparent).toString('base64') };
  const logs = 'https://logs.example.com/c-1';
  const cases = [
    [{ headers: { Traceparent: traceparent, 'X-Correlation-ID': 'c-1' } }, [TRACE_URL, logs]],
    [
      {
        headers: [
          ['traceparent', asBytes],
          [':correlationId', 'c-1'],
        ],
      },
      [TRACE_URL, logs],
    ],
    [{ headers: { 'ce-traceparent': traceparent } }, [TRACE_URL]],
    [{ body: { specversion: '1.0', traceparent, correlationid: 'c-1' } }, [TRACE_URL, logs]],
    [{ headers: { traceparent }, body: 'x'.repeat(200_000) }, [TRACE_URL]],
    [{ headers: { traceparent: traceparent.replace(TRACE, '0'.repeat(32)) } }, []],
    [{ headers: { 'correlation-id': '..' } }, []],
    [
      { headers: { 'correlation-id': '//other.example.com/?a=$&#@' } },
      ['https://logs.example.com/%2F%2Fother.example.com%2F%3Fa%3D%24%26%23%40'],
    ],
  ] as const;
  for (const [event, urls] of cases) expect(await urlsOf(await report(event))).toEqual(urls);
});

test('a link holds no hidden value, even after a reveal, and is only for those who read payloads', async () => {
  await addLinks();
  await t.configure({ maskPaths: ['/card', '/correlationid'] });
  const card = '4242424242424242';
  const id = await report({
    headers: { traceparent, 'x-correlation-id': card },
    body: { card, correlationid: 'hidden-too' },
  });
  expect(await urlsOf(id)).toEqual([TRACE_URL]);
  bodyOf(await t.operator.post(`/dead-letters/${id}/reveal`, { reason: 'To look' }));
  expect(JSON.stringify((await t.driver.item(id)).headers)).toContain(card);
  expect(await urlsOf(id)).toEqual([TRACE_URL]);

  const viewer = await t.nixie.person('viewer', 'default');
  expect(bodyOf(await viewer.get(`/dead-letters/${id}`)).traceLinks).toEqual([]);
  await t.configure({ sensitivity: 'financial' });
  expect(await urlsOf(id)).toEqual([]);
});

test.each([
  ['javascript:alert({traceId})', /http/],
  ['https://{correlationId}.example.com/', /after the host/],
  ['https://example.com{correlationId}', /after the host/],
  ['https:///{correlationId}', /http/],
  ['https://user:pw@example.com/{traceId}', /password/],
  ['https://example.com/{trace_id}', /no \{trace_id\}/],
  ['https://example.com/', /at least one/],
])('the template %s is refused', async (url, why) => {
  const { body } = await t.nixie.admin.post('/trace-links', { slug: 'bad', url });
  expect(body.errors).toEqual([{ field: 'url', message: expect.stringMatching(why) }]);
});

test('a team’s link is on its own items, is its admins’ to change, and leaves records', async () => {
  const admin = await t.nixie.person('admin', 'payments');
  const url = 'https://grafana.example.com/explore?left={"query":"{traceId}"}';
  const id = await report({ headers: { traceparent } });
  expect((await admin.post('/trace-links', { slug: 'own', url })).status).toBe(403);
  bodyOf(await admin.post('/trace-links', { slug: 'own', url, team: 'payments' }));
  expect(await urlsOf(id)).toEqual([]);
  expect((await admin.patch('/trace-links/own', { team: null })).status).toBe(403);

  bodyOf(await t.nixie.admin.patch('/trace-links/own', { team: null }));
  const [link] = await urlsOf(id);
  expect(JSON.parse(new URL(link).searchParams.get('left'))).toEqual({ query: TRACE });
  expect((await t.nixie.admin.delete('/trace-links/own')).status).toBe(204);
  const { items } = bodyOf(await t.nixie.admin.get('/audit?limit=3'));
  expect(items.map(({ action, team }) => [action, team])).toEqual([
    ['trace_link.removed', null],
    ['trace_link.updated', 'payments'],
    ['trace_link.updated', null],
  ]);
});
