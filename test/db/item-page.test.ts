import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readPreview } from '@/cli/views/dead-letter';
import { bodyOf, until } from '../support/driver';
import { useIncident } from '../support/incident';
import { useEndpoint } from '../support/live';

const REASON = { reason: 'A sample reason' };
const t = useIncident();
const live = useEndpoint(t);

function reportBytes(bytes: Buffer) {
  return t.driver.report(
    t.driver.failure('e', { body: undefined, bodyBase64: bytes.toString('base64') }),
  );
}

test.each([
  ['json', 'json', Buffer.from(JSON.stringify({ text: 'é'.repeat(1_500_000) }))],
  ['text', 'txt', Buffer.from('{"cut": "off')],
  ['text', 'txt', Buffer.from('<html><script></script></html>')],
  ['binary', 'bin', Buffer.from('starts as text, and then \0')],
  ['binary', 'gz', gzipSync('{}')],
  ['empty', 'txt', Buffer.alloc(0)],
])('a whole body decides that it is %s, saved as .%s', async (kind, extension, bytes) => {
  const [id] = await reportBytes(bytes);
  const start = await t.operator.get(`/dead-letters/${id}/body?maxBytes=10`);
  expect(start.headers.get('nixie-kind')).toBe(kind);
  const whole = await t.operator.get(`/dead-letters/${id}/body`);
  expect(whole.headers.get('content-disposition')).toBe(
    `attachment; filename="dead-letter-${id}-revision-0.${extension}"`,
  );
  expect(whole.bytes.equals(bytes)).toBe(true);
});

test('the command’s preview is text although it ends inside a character', async () => {
  const [id] = await reportBytes(Buffer.from(`a${'é'.repeat(10_000)}`));
  const { bytes, headers } = await t.operator.get(`/dead-letters/${id}/body?maxBytes=4`);
  const api = { request: async () => new Response(bytes, { headers }) };
  expect(await readPreview(api, id, 0)).toMatchObject({ text: 'aé', cut: true });
});

test('an event id finds the audit records of its dead letter, its batches and the received event', async () => {
  const eventId = 'evt_audited';
  const [id, other] = await t.driver.report(
    t.driver.failure(eventId),
    t.driver.failure(`${eventId}2`),
  );
  const batch = await t.driver.submit('discard', { ids: [id] });
  await t.driver.submit('discard', { ids: [other] });
  for (const each of [id, other])
    bodyOf(await t.operator.post(`/dead-letters/${each}/notes`, { text: 'Seen' }));
  await t.configure({ sensitivity: 'customer_facing' });
  for (const each of [eventId, `${eventId}2`]) {
    await live.send(each);
    const { key } = await live.stored(each, {});
    const { headers } = await t.operator.get(`/events/${key}/body`);
    expect(headers.get('content-disposition')).toMatch(/\.json"$/);
  }

  const { admin } = t.nixie;
  expect(bodyOf(await admin.get(`/audit?eventId=${eventId}`)).items).toMatchObject([
    { action: 'event.downloaded', details: { eventId } },
    { action: 'dead_letter.noted', deadLetterId: id },
    { action: 'batch.submitted', batchId: batch.id },
  ]);
  const [header] = String((await admin.get(`/audit/export?eventId=${eventId}`)).bytes).split('\n');
  expect(JSON.parse(header)).toMatchObject({ filter: { eventId }, item: { id } });
  expect(bodyOf(await admin.get('/audit?eventId=never')).items).toEqual([]);
  const stranger = await t.nixie.person('auditor', 'elsewhere');
  expect(bodyOf(await stranger.get(`/audit?eventId=${eventId}`)).items).toEqual([]);
});

test('an item shows its destination’s legal hold until that is released', async () => {
  const [id] = await t.driver.reportMany(1);
  const path = `/destinations/${t.slug}/legal-hold`;
  bodyOf(await t.nixie.admin.post(path, { reason: 'Case 7' }));
  expect(await t.driver.item(id)).toMatchObject({
    legalHold: null,
    destinationLegalHold: { reason: 'Case 7' },
  });
  bodyOf(await t.nixie.admin.post(`${path}/release`, REASON));
  expect((await t.driver.item(id)).destinationLegalHold).toBeNull();
});

test('cancelling a batch leaves the last real failure of an item that waited for a retry', async () => {
  await t.configure({
    retry: { baseDelayMs: 600_000, maxDelayMs: 600_000, maxElapsedMs: 3_600_000 },
  });
  t.receiver.respond(() => ({ status: 429, body: 'Quota used up' }));
  const [id] = await t.driver.reportMany(1);
  const batch = await t.driver.submit('replay');
  await until(async () => expect((await t.driver.item(id)).delivery?.state).toBe('retrying'));
  await t.driver.command(batch, 'cancel');

  const cause = expect.stringContaining('Quota used up');
  const item = await t.driver.item(id);
  expect(item).toMatchObject({ state: 'open', status: 429, message: 'Quota used up', cause });
  expect(await t.driver.list()).toMatchObject([{ category: 'rate_limited', cause }]);
  const ending = { outcome: 'failed', detail: 'Rate limited (429)' };
  expect(item.timeline.find(({ kind }) => kind === 'outcome')).toMatchObject(ending);
  expect(bodyOf(await t.operator.get(`/batches/${batch.id}/items`)).items).toMatchObject([ending]);
});
