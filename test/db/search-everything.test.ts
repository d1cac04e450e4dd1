import { describe, expect, test } from 'vitest';
import { toSections } from '@/components/shell/palette-choices';
import type { Client } from '../support/client';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';
import { useEndpoint } from '../support/live';

const t = useIncident({ worker: false });
const live = useEndpoint(t);

async function search(text: string, who: Client = t.operator) {
  return bodyOf(await who.get(`/search?text=${encodeURIComponent(text)}`));
}

/** The palette's rows, in their order. */
async function offered(text: string, who?: Client) {
  return toSections(await search(text, who), text).flatMap(({ heading, choices }) =>
    choices.map(({ href }) => [heading, href]),
  );
}

const firstOffer = async (text: string) => (await offered(text))[0]?.[1];

describe('what is pasted', () => {
  test('digits are an event id first, and a dead letter’s number only after a #', async () => {
    const [numbered] = await t.driver.reportMany(1);
    const [named] = await t.driver.report(t.driver.failure(numbered));
    expect((await offered(numbered))[0]).toEqual([
      'Dead letters with this event id',
      `/dead-letters/${named}`,
    ]);
    expect(await offered(numbered)).toContainEqual([
      'By number in Nixie',
      `/dead-letters/${numbered}`,
    ]);
    expect(await firstOffer(`#${numbered}`)).toBe(`/dead-letters/${numbered}`);
    const draft = await t.driver.draft('discard');
    expect(await firstOffer(`Batch #${draft.id}`)).toBe(`/batches/${draft.id}`);
    const { groupId } = await t.driver.item(named);
    expect(await firstOffer(`group ${groupId}`)).toBe(`/groups/${groupId}`);
    expect(await offered('#987654321')).toEqual([]);
  });

  test('an order number is found in a payload, and the list has the same matches', async () => {
    const [id] = await t.driver.report(t.driver.failure('order', { body: { order: 88123456 } }));
    for (const text of ['88123456', '#88123456', ' “88123456”, ']) {
      expect(await firstOffer(text)).toBe(`/dead-letters/${id}`);
      expect(await t.driver.list((await search(text)).q)).toMatchObject([{ id }]);
    }
  });

  test.each([
    '-Nx8kQ2abc',
    'stat:us',
    'state:open',
    'a "b", c\\',
    '---',
    '100%_',
    '(x)',
    'a\u202eb',
  ])('the event id %j is no syntax', async (eventId) => {
    const [id, other] = await t.driver.report(t.driver.failure(eventId), t.driver.failure('other'));
    const found = await search(eventId);
    expect(found.withEventId).toMatchObject([{ id }]);
    if (eventId !== 'state:open') expect(found.matching.map(({ id }) => id)).not.toContain(other);
  });

  test('an id is found within quotes or a line of a log, in dead letters and received events', async () => {
    const [id] = await t.driver.report(t.driver.failure('evt_4711'));
    await live.send('evt_4711');
    for (const text of [
      '"evt_4711",',
      '`evt_4711`',
      '\u200bevt_4711\n',
      'WARN id=evt_4711 failed (503)',
    ])
      expect(await search(text)).toMatchObject({
        withEventId: [{ id }],
        events: [{ id: 'evt_4711', deliveries: [{ destination: t.slug }] }],
      });
  });

  test('a filter is offered as one', async () => {
    const [id] = await t.driver.reportMany(1);
    const q = `destination:${t.slug} state:open`;
    expect(await search(q)).toMatchObject({ q, matching: [{ id }] });
    expect((await offered(q))[0][0]).toBe('Filter');
  });

  test('nothing, or too much, is refused', async () => {
    for (const text of ['', '%20', '%00', 'a'.repeat(1025)])
      expect((await t.operator.get(`/search?text=${text}`)).status).toBe(422);
  });
});

test('groups that are over, batches, destinations and rules are found by their words', async () => {
  const message = 'Warehouse gate jammed for parcel 99120044';
  const [id] = await t.driver.report(t.driver.failure('parcel', {}, { message }));
  const { groupId } = await t.driver.item(id);
  const draft = await t.driver.draft('discard', { reason: 'Ticket INC-4412' });
  expect((await search('inc-4412')).batches).toEqual([]);
  expect((await search(`#${draft.id}`)).numbered.batch.reason).toBeNull();
  await t.driver.command(draft, 'submit');
  expect(await firstOffer('inc-4412')).toBe(`/batches/${draft.id}`);
  expect(await firstOffer('jammed warehouse')).toBe(`/groups/${groupId}`);
  expect((await search(message)).groups).toMatchObject([{ id: groupId, openCount: 0 }]);

  const rule = {
    destination: t.slug,
    q: 'status:418',
    action: 'replay',
    reason: 'A sample reason',
  };
  bodyOf(await t.nixie.admin.post('/rules', { slug: 'teapots', ...rule }));
  expect(await firstOffer('teapot')).toBe('/rules/teapots');
  expect(await firstOffer(t.slug)).toBe(`/settings/destinations/${t.slug}`);
  expect(await offered('%')).toEqual([]);

  await live.send('parcel');
  const stranger = await t.nixie.person('admin', 'elsewhere');
  const texts = ['parcel', 'jammed', 'inc-4412', 'teapot', t.slug];
  for (const text of [...texts, `#${id}`, `#${groupId}`, `#${draft.id}`])
    expect(await offered(text, stranger)).toEqual([]);
});

test('a hidden value finds nothing, even once revealed, and a viewer cannot search payloads', async () => {
  await t.configure({ maskPaths: ['/card'] });
  const body = { card: 'wombat4242', city: 'Tromsdalen' };
  const [id] = await t.driver.report(
    t.driver.failure('card', { body }, { message: 'Declined wombat4242' }),
  );
  bodyOf(await t.owner.post(`/dead-letters/${id}/reveal`, { reason: 'A sample reason' }));
  for (const text of ['wombat4242', 'body.card:wombat4242'])
    expect(await search(text, t.owner)).toMatchObject({
      withEventId: [],
      matching: [],
      groups: [],
    });
  expect(await firstOffer('Tromsdalen')).toBe(`/dead-letters/${id}`);
  expect(await offered('Tromsdalen', await t.nixie.person('viewer', 'default'))).toEqual([]);
});
