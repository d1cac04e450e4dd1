import { eq } from 'drizzle-orm';
import { beforeEach, describe, expect, test } from 'vitest';
import { alertChannels, collectors, deliveries, destinationActivity, NOW } from '@/db/schema';
import { createHttpConnector } from '@/server/connectors/http/connector';
import { pruneAlerts } from '@/server/services/operations/alerts/prune';
import { findDueChannels, sendNextAlert } from '@/server/services/operations/alerts/send';
import { watchConditions } from '@/server/services/operations/alerts/watch';
import { readClock } from '@/server/services/platform/clock';
import { HOUR, MINUTE, SECOND, useAlerts } from '../support/alerts';
import { bodyOf } from '../support/driver';
import { gate } from '../support/incident';
import { endpointFor, sendEvent } from '../support/ledger';
import { createPagerDuty, createTeams, ROUTING_KEY } from '../support/on-call';
import { stepBatches } from '../support/steps';

const alerts = useAlerts();
const t = alerts.incident;
const GATHER = 10 * SECOND;
const CALM = 5 * MINUTE;
const PATH = '/alert-channels/on-call';
let pagerDuty: ReturnType<typeof createPagerDuty>;

beforeEach(async () => {
  // Whatever a test gets wrong, nothing reaches PagerDuty itself.
  await t.nixie.ctx.http.close();
  t.nixie.ctx.http = createHttpConnector({ allowHosts: ['127.0.0.1'] });
  pagerDuty = createPagerDuty();
});

function addPager(settings = {}) {
  alerts.inbox.respond(pagerDuty.answer);
  const url = `${alerts.inbox.url}/v2/enqueue`;
  return alerts.addChannel({ kind: 'pagerduty', url, routingKey: ROUTING_KEY, ...settings });
}
const actionsAfter = async (ms: number) => (await alerts.after(ms)).map((one) => one.event_action);
const fail = async (id: string, message: string, event = {}) =>
  (await t.driver.report(t.driver.failure(id, event, { message })))[0];
const groupOf = async (id: string) => (await t.driver.item(id)).groupId;
const discard = (...ids: string[]) => t.driver.submit('discard', { ids });

describe('an incident of groups', () => {
  test('has one key until all its groups are done and calm, and pages at once if it comes back', async () => {
    await addPager({ alerts: ['group.opened'] });
    const [a, b] = [await fail('a', 'down'), await fail('b', 'slow')];
    expect(await actionsAfter(GATHER)).toEqual(['trigger']);
    expect(pagerDuty.pages).toMatchObject([
      {
        payload: {
          summary: `New failures at ${t.slug}: 2 dead letters in 2 groups`,
          severity: 'error',
        },
      },
    ]);
    expect((await alerts.channel()).openIncidentCount).toBe(1);

    await discard(a);
    expect(await alerts.after(CALM)).toEqual([]);
    await discard(b, await fail('still-arriving', 'slow'));
    expect(await alerts.after(CALM - MINUTE)).toEqual([]);
    expect(await actionsAfter(MINUTE)).toEqual(['resolve']);
    expect(pagerDuty.open()).toEqual([]);

    await fail('back', 'down');
    expect(await actionsAfter(GATHER)).toEqual(['trigger']);
    expect(new Set(pagerDuty.pages.map(({ dedup_key }) => dedup_key)).size).toBe(2);
  });

  test('takes in its follow-up and its own repeats, but not a later cause', async () => {
    await addPager();
    const first = await fail('a', 'down');
    await alerts.after(GATHER);
    const second = await fail('b', 'slow');
    await alerts.after(GATHER);
    expect(await actionsAfter(15 * MINUTE)).toEqual(['trigger']);
    await alerts.after(2 * HOUR);
    const repeat = await fail('c', 'down');
    expect(await actionsAfter(GATHER)).toEqual(['trigger']);
    expect(pagerDuty.pages).toHaveLength(1);

    await alerts.after(HOUR);
    await fail('d', 'something else');
    await alerts.after(GATHER);
    expect(pagerDuty.open()).toHaveLength(2);
    await discard(first, repeat);
    expect(await alerts.after(CALM)).toEqual([]);
    await discard(second);
    await alerts.after(0);
    expect(pagerDuty.open()).toEqual([pagerDuty.pages[1]]);
  });

  test.each(['merged', 'split', 'moved'])('follows items that are %s', async (how) => {
    const other = await fail('other', 'slow');
    await addPager();
    const ids = [await fail('a', 'down', { type: 'a' }), await fail('b', 'down', { type: 'b' })];
    const groupId = await groupOf(ids[0]);
    await alerts.after(GATHER);
    if (how === 'merged')
      bodyOf(await t.operator.post(`/groups/${await groupOf(other)}/merges`, { groupId }));
    if (how === 'split')
      bodyOf(await t.operator.post(`/groups/${groupId}/splits`, { field: 'type' }));
    if (how === 'moved') {
      const slug = `${t.slug}-new`;
      bodyOf(await t.nixie.admin.post('/destinations', { slug, url: t.receiver.url }));
      await t.driver.submit('move', { ids, to: slug });
      while (await stepBatches(t.nixie.ctx));
    }
    expect(await groupOf(ids[0])).not.toBe(groupId);
    expect(await alerts.after(HOUR)).toEqual([]);
    await discard(...ids);
    if (how === 'merged') await discard(other);
    expect(await actionsAfter(0)).toEqual(['resolve']);
  });

  test('stays open through a snooze and past 30 days, and a wake pages anew', async () => {
    await addPager();
    const groupId = await groupOf(await fail('a', 'down'));
    await alerts.after(GATHER);
    const snoozedUntil = new Date((await readClock(t.nixie.ctx.db)).getTime() + 60 * 24 * HOUR);
    bodyOf(await t.operator.patch(`/groups/${groupId}`, { snoozedUntil }));
    expect(await alerts.after(31 * 24 * HOUR)).toEqual([]);
    await pruneAlerts(t.nixie.ctx);
    const surge = Array.from({ length: 30 }, (_, n) =>
      t.driver.failure(`s${n}`, {}, { message: 'down' }),
    );
    await t.driver.report(...surge);
    await alerts.after(GATHER);
    expect(pagerDuty.open()).toHaveLength(2);
    await t.driver.submit('discard');
    await alerts.after(CALM);
    expect(pagerDuty.open()).toEqual([]);
  });

  test('is told as recovered only to channels that ask, and only if it is', async () => {
    await alerts.addChannel({ alerts: ['group.opened', 'group.recovered', 'incident.closed'] });
    await alerts.addChannel({ slug: 'as-before', alerts: ['group.opened'] });
    const id = await fail('a', 'down');
    const [{ data: opened }] = await alerts.after(GATHER);
    await discard(id);
    expect(await alerts.after(CALM)).toMatchObject([
      {
        path: '/on-call',
        type: 'group.recovered',
        data: {
          title: `Recovered at ${t.slug}`,
          incidentKey: (await alerts.list('channel=on-call'))[1].incidentKey,
          subjects: opened.subjects,
          url: opened.url,
        },
      },
    ]);

    await fail('b', 'down');
    expect(await alerts.after(GATHER)).toMatchObject([{ path: '/on-call', type: 'group.opened' }]);
    await t.nixie.person('viewer', 'payments');
    await t.configure({ team: 'payments' });
    const ended = (await alerts.after(CALM)).filter(({ path }) => path === '/on-call');
    expect(ended).toMatchObject([
      {
        type: 'incident.closed',
        data: { lines: [expect.stringContaining('of this team any more')] },
      },
    ]);
  });
});

describe('other incidents end', () => {
  test('when an approval is decided, and a paused batch goes on', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    await t.driver.reportMany(1);
    await addPager({ alerts: ['approval.requested', 'batch.paused'] });
    const batch = await t.driver.submit('replay');
    expect(await actionsAfter(0)).toEqual(['trigger']);
    bodyOf(await t.owner.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash }));
    await t.driver.command(batch, 'pause');
    expect(await actionsAfter(0)).toEqual(['resolve', 'trigger']);
    await t.driver.command(batch, 'resume');
    await alerts.after(0);
    expect(pagerDuty.open()).toEqual([]);
  });

  test('when overdue items are closed, and not while a batch only holds them', async () => {
    await t.configure({ responseTimeMs: HOUR });
    await t.driver.reportMany(1);
    await addPager({ alerts: ['group.overdue'] });
    expect(await actionsAfter(2 * HOUR)).toEqual(['trigger']);
    const batch = await t.driver.submit('replay');
    expect(await alerts.after(0)).toEqual([]);
    await t.driver.command(batch, 'cancel', { reason: 'Not now' });
    expect(await alerts.after(0)).toEqual([]);
    await t.driver.submit('discard');
    expect(await actionsAfter(0)).toEqual(['resolve']);
  });

  test('when a silent collector has stayed in contact, whose name and trouble an operator can read', async () => {
    const { db } = t.nixie.ctx;
    const lastError = 'connect ECONNREFUSED 10.1.2.3:5672';
    const source = { kind: 'rabbitmq', url: 'amqp://127.0.0.1', queue: 'q' } as const;
    await db
      .insert(collectors)
      .values({ ...source, slug: 'orders', name: 'Orders', team: 'default', lastError });
    await addPager({ alerts: ['collector.silent'] });
    const [trigger] = await alerts.after(2 * MINUTE);
    expect(trigger.links[0].href).toBe(`${t.nixie.url}/collector-health?slugs=orders`);
    const { items } = bodyOf(await t.operator.get('/collector-statuses'));
    expect(items).toMatchObject([{ name: 'Orders', trouble: 'Its source refuses connections.' }]);
    expect(JSON.stringify([trigger, items])).not.toContain('10.1.2.3');

    async function inContactFor(minutes: number) {
      for (let half = 0; half < minutes * 2; half += 1) {
        await db.update(collectors).set({ lastContactAt: NOW });
        await alerts.after(MINUTE / 2);
      }
    }
    await db.update(collectors).set({ startedAt: NOW });
    await alerts.after(0);
    await inContactFor(3);
    await alerts.after(2 * MINUTE);
    await inContactFor(4);
    expect(pagerDuty.open()).toHaveLength(1);
    await inContactFor(2);
    expect([pagerDuty.open(), pagerDuty.pages.length]).toEqual([[], 1]);
    await db.delete(collectors);
  });

  test('when a failing destination takes a delivery, and not when its retries run out', async () => {
    const { ctx, admin, url } = t.nixie;
    bodyOf(await admin.post('/endpoints', endpointFor(t.slug)));
    await sendEvent(url, t.slug, 'live');
    await addPager({ alerts: ['destination.failing'] });
    const own = eq(destinationActivity.destination, t.slug);
    await ctx.db
      .update(deliveries)
      .set({ state: 'retrying', attemptCount: 1, dueAt: NOW })
      .where(eq(deliveries.destination, t.slug));
    await ctx.db.update(destinationActivity).set({ failingSince: NOW }).where(own);
    await alerts.after(MINUTE);
    expect(await actionsAfter(GATHER)).toEqual(['trigger']);
    await ctx.db.delete(deliveries).where(eq(deliveries.destination, t.slug));
    await alerts.after(0);
    expect(await alerts.after(HOUR)).toEqual([]);
    await ctx.db.update(destinationActivity).set({ lastSuccessAt: NOW }).where(own);
    expect(await alerts.after(0)).toEqual([]);
    expect(await actionsAfter(CALM)).toEqual(['resolve']);
  });
});

describe('PagerDuty', () => {
  test('a resolve waits for a trigger that is under way, and for its retry', async () => {
    const { ctx, store } = t.nixie;
    await addPager();
    const reply = gate<{ status: number }>();
    alerts.inbox.respond(() => reply.opened);
    const id = await fail('a', 'down');
    await store.advanceClock(CALM);
    const [channelId] = await findDueChannels(ctx);
    const sending = sendNextAlert(ctx, channelId);
    await alerts.inbox.waitFor(1);
    await discard(id);
    await watchConditions(ctx);
    expect(await sendNextAlert(ctx, channelId)).toBe(false);
    reply.open({ status: 429 });
    await sending;

    alerts.inbox.respond(pagerDuty.answer);
    expect(await actionsAfter(30 * SECOND)).toEqual(['trigger']);
    expect(await actionsAfter(30 * SECOND)).toEqual(['trigger', 'resolve']);
    expect(pagerDuty.open()).toEqual([]);
  });

  test('a trigger for what is over is not sent again, and its resolve outlasts an outage of days', async () => {
    await addPager();
    alerts.inbox.respond((request) => (pagerDuty.answer(request), 'drop'));
    const id = await fail('a', 'down');
    await alerts.after(GATHER);
    alerts.inbox.respond(() => ({ status: 503 }));
    await discard(id);
    expect(await actionsAfter(CALM)).toEqual(['resolve']);
    expect(await actionsAfter(48 * HOUR)).toEqual(['resolve']);
    expect(pagerDuty.open()).toHaveLength(1);
    alerts.inbox.respond(pagerDuty.answer);
    await alerts.after(CALM);
    expect(pagerDuty.open()).toEqual([]);
  });

  test('an incident is resolved though its channel has been disabled and wants other alerts', async () => {
    await addPager();
    const id = await fail('a', 'down');
    await alerts.after(GATHER);
    bodyOf(await t.nixie.admin.patch(PATH, { disabled: true, alerts: ['batch.paused'] }));
    await discard(id);
    expect(await actionsAfter(CALM)).toEqual(['resolve']);
  });

  test('a test leaves no incident open, even if its resolve fails at first', async () => {
    await addPager();
    const sendTest = async () => bodyOf(await t.nixie.admin.post(`${PATH}/test`));
    expect(await sendTest()).toEqual({ ok: true, error: null });
    expect([pagerDuty.pages.length, pagerDuty.open()]).toEqual([1, []]);

    alerts.inbox.respond((request) =>
      request.body.includes('"resolve"') ? { status: 500 } : pagerDuty.answer(request),
    );
    expect(await sendTest()).toEqual({
      ok: false,
      error: expect.stringContaining('not resolved yet'),
    });
    alerts.inbox.respond(pagerDuty.answer);
    await alerts.after(MINUTE);
    expect([pagerDuty.pages.length, pagerDuty.open()]).toEqual([2, []]);
  });

  test('the region chooses the address, and the key is a secret that does not follow by itself', async () => {
    const { admin, ctx } = t.nixie;
    const wrong = 'markermarkermarkermarkermarkerma';
    const base = { slug: 'eu', kind: 'pagerduty', routingKey: wrong, disabled: true };
    for (const [field, bad] of [
      ['routingKey', { routingKey: undefined }],
      ['routingKey', { routingKey: 'an-api-key' }],
      ['url', { region: 'eu', url: alerts.inbox.url }],
      ['alerts', { alerts: ['batch.finished'] }],
    ] as const) {
      expect((await admin.post('/alert-channels', { ...base, ...bad })).body.errors).toMatchObject([
        { field },
      ]);
    }
    expect((await alerts.addChannel(base)).address).toBe('https://events.pagerduty.com/v2/enqueue');
    const move = (change) => admin.patch('/alert-channels/eu', { region: 'eu', ...change });
    expect((await move({})).body.errors).toMatchObject([{ field: 'keepSecrets' }]);
    expect(bodyOf(await move({ keepSecrets: true })).address).toBe(
      'https://events.eu.pagerduty.com/v2/enqueue',
    );

    await addPager();
    bodyOf(await admin.patch(PATH, { routingKey: wrong }));
    const { items } = bodyOf(await admin.get('/audit?limit=4'));
    expect(items[0].details.secretsReplaced).toEqual(['routingKey']);
    const result = bodyOf(await admin.post(`${PATH}/test`));
    expect(result.error).toBe('Answered 400. Check the routing key');
    const rows = await ctx.db.select().from(alertChannels);
    const stored = rows.map((row) => ({ ...row, target: row.target.toString('latin1') }));
    expect(
      JSON.stringify([items, stored, await alerts.channel(), await alerts.list()]),
    ).not.toContain('marker');
  });
});

test('Teams gets a card in which a reason is text, at an address that stays secret', async () => {
  const teams = createTeams();
  alerts.inbox.respond(teams.answer);
  await t.configure({ sensitivity: 'customer_facing' });
  await t.driver.reportMany(1);
  const url = `${alerts.inbox.url}/workflows/marker/triggers/manual/paths/invoke?api-version=1&sig=marker`;
  expect((await alerts.addChannel({ kind: 'teams', url })).address).toBe(alerts.inbox.url);
  const reason = '[click](https://example.com) **now** <at>all</at> {{DATE(2017-02-14T06:08:39Z)}}';
  const batch = await t.driver.submit('discard', { reason });
  await alerts.after(0);
  expect(teams.posted).toEqual([
    {
      lines: [`Batch ${batch.id} at ${t.slug} waits for approval`, expect.stringContaining(reason)],
      url: `${t.nixie.url}/batches/${batch.id}`,
    },
  ]);

  bodyOf(await t.nixie.admin.patch(PATH, { url: url.replace('sig=', 'cut') }));
  const result = bodyOf(await t.nixie.admin.post(`${PATH}/test`));
  expect(result.error).toBe('Answered 401 (AuthorizationFailed)');
  const audit = bodyOf(
    await t.nixie.admin.get('/audit?action=alert_channel.created,alert_channel.updated'),
  );
  expect(JSON.stringify([audit, await alerts.channel()])).not.toContain('marker');
});

test('an alert about several groups links to those and to no other', async () => {
  await fail('earlier', 'unrelated');
  await alerts.addChannel();
  await fail('a', 'down');
  await fail('b', 'slow');
  const [{ data }] = await alerts.after(GATHER);
  const { items } = bodyOf(await t.operator.get(`/groups${new URL(data.url).search}`));
  expect(items.map(({ id }) => id).sort()).toEqual(data.subjects.toSorted());
  expect(items).toHaveLength(2);
});
