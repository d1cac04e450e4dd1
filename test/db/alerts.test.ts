import { eq, inArray } from 'drizzle-orm';
import { describe, expect, test } from 'vitest';
import { alertCauses, collectorQueues, collectors, NOW } from '@/db/schema';
import { stageOutage } from '@/demo/incidents/outage';
import { createSampler } from '@/demo/sampler';
import { loadUserActor } from '@/server/services/identity/people/load-actor';
import { reportDeadLetters } from '@/server/services/ingest/reports/report';
import { readClock } from '@/server/services/platform/clock';
import { startWorker } from '@/server/worker/start';
import { HOUR, MINUTE, SECOND, useAlerts } from '../support/alerts';
import { createClient } from '../support/client';
import { bodyOf, createDriver, until } from '../support/driver';

const alerts = useAlerts();
const { incident } = alerts;
const GATHER = 10 * SECOND;

function fail(id: string, message: string, event = {}) {
  return incident.driver.failure(id, event, { message });
}

/** Letters only, so that each makes a fingerprint of its own. */
function word(n: number) {
  return [...String(n)].map((digit) => 'ghijklmnop'[digit]).join('');
}

describe('groups', () => {
  test('the outage, with its three groups and 1,335 failures, is one alert', async () => {
    const { driver, slug, nixie } = incident;
    await alerts.addChannel();
    const outage = stageOutage(createSampler('nixie', Date.now()));
    await driver.report(...outage.map((report) => ({ ...report, destination: slug })));
    expect(await nixie.ctx.db.$count(alertCauses)).toBe(3);

    expect(await alerts.after(GATHER)).toMatchObject([
      {
        type: 'group.opened',
        data: {
          team: 'default',
          title: `New failures at ${slug}: 1,335 dead letters in 3 groups`,
          lines: [
            `Unavailable (503) at ${slug}: 1,240 dead letters. Replay when it recovers.`,
            `Outcome unknown at ${slug}: 86 dead letters. Check the receiver first.`,
            `Invalid contract (422) at ${slug}: 9 dead letters. Correct it, or fix the receiver.`,
          ],
          url: expect.stringMatching(/\/\?q=group:\d+,\d+,\d+%20owner:default$/),
        },
      },
    ]);
    await driver.report({ ...outage[0], destination: slug, event: { source: 'shop', id: 'late' } });
    expect(await alerts.after(2 * HOUR)).toEqual([]);
  });

  test('an error text that makes a new group each time gets a follow-up, then one an hour', async () => {
    const { driver, slug } = incident;
    await alerts.addChannel();
    let sent = 0;
    const more = () =>
      driver.report(...Array.from({ length: 10 }, () => fail(`e${sent}`, `no ${word(sent++)}`)));
    const title = (n: number) => `New failures at ${slug}: ${n} dead letters in ${n} groups`;

    await more();
    const [first] = await alerts.after(GATHER);
    expect(first.data.title).toBe(title(10));
    expect(first.data.lines).toEqual([expect.stringContaining(': 10 dead letters in 10 groups.')]);
    await more();
    expect(await alerts.after(10 * MINUTE)).toEqual([]);
    await more();
    expect(await alerts.titlesAfter(5 * MINUTE)).toEqual([title(20)]);
    await more();
    expect(await alerts.after(55 * MINUTE)).toEqual([]);
    expect(await alerts.titlesAfter(5 * MINUTE)).toEqual([title(10)]);
  });

  test('many destinations failing together are one alert, and so are placeholders', async () => {
    const { driver, nixie, receiver } = incident;
    await alerts.addChannel();
    const slugs = ['a', 'b', 'c', 'd'].map((letter) => `wide-${letter}`);
    for (const slug of slugs)
      bodyOf(await nixie.admin.post('/destinations', { slug, url: receiver.url }));
    const failAt = (destination: string) => ({ ...driver.failure('e'), destination });
    await driver.report(...slugs.map(failAt));
    expect(await alerts.titlesAfter(GATHER)).toEqual([
      'New failures at 4 destinations: 4 dead letters in 4 groups',
    ]);

    bodyOf(await nixie.admin.post('/dead-letters', failAt('unknown-1')));
    expect(await alerts.titlesAfter(GATHER)).toEqual(['New failures at unknown-1: 1 dead letter']);
    bodyOf(await nixie.admin.post('/dead-letters', failAt('unknown-2')));
    expect(await alerts.after(GATHER)).toEqual([]);
  });

  test('each destination has a line before any has a second', async () => {
    const { driver, nixie, receiver, slug } = incident;
    await alerts.addChannel();
    const statuses = [400, 401, 403, 404, 409, 422];
    const many = [...statuses, ...statuses].map((status, n) =>
      driver.failure(`e${n}`, {}, { status, message: word(status) }),
    );
    await driver.report(...many);
    const others = ['small', 'smaller', 'smallest'];
    for (const other of others)
      bodyOf(await nixie.admin.post('/destinations', { slug: other, url: receiver.url }));
    await driver.report(...others.map((destination) => ({ ...driver.failure('e'), destination })));
    const [{ data }] = await alerts.after(GATHER);
    expect(data.lines.map((line) => / at (\S+):/.exec(line)?.[1] ?? line)).toEqual([
      slug,
      ...others,
      slug,
      'And 4 more.',
    ]);
  });

  test('a token that asks for approval is named with its maker', async () => {
    const { driver, nixie, slug } = incident;
    await incident.configure({ sensitivity: 'customer_facing' });
    await alerts.addChannel({ alerts: ['approval.requested'] });
    await driver.reportMany(1);
    const made = { name: 'Deploy', scopes: ['replay'], destination: slug };
    const { id, token, user } = bodyOf(await nixie.admin.post('/tokens', made));
    await createDriver(createClient(nixie.url, { id, email: user.email, token }), slug).submit(
      'replay',
    );
    const [{ data }] = await alerts.after(0);
    expect(data.lines[0]).toContain(`Requested by ${user.name}’s token “Deploy”`);
  });

  test('a group that comes back is said to, unless it is then snoozed or dealt with in time', async () => {
    const { driver, slug, operator, nixie } = incident;
    await driver.report(fail('before', 'down'));
    await alerts.addChannel({ alerts: ['group.opened'] });
    await driver.report(fail('joins', 'down'));
    expect(await alerts.after(GATHER)).toEqual([]);
    const [{ id }] = await driver.groups();
    const again = async (eventId: string) => {
      await driver.submit('discard');
      await driver.report(fail(eventId, 'down'));
    };

    await again('back');
    expect(await alerts.after(GATHER)).toMatchObject([
      {
        data: {
          title: `Failures are back at ${slug}: 1 dead letter`,
          url: `${nixie.url}/groups/${id}`,
          subjects: [id],
        },
      },
    ]);
    await again('dealt-with');
    await driver.submit('discard');
    expect(await alerts.after(HOUR)).toEqual([]);

    await driver.report(fail('snoozed-after', 'down'));
    const snoozedUntil = new Date((await readClock(nixie.ctx.db)).getTime() + 24 * HOUR);
    bodyOf(await operator.patch(`/groups/${id}`, { snoozedUntil }));
    expect(await alerts.after(HOUR)).toEqual([]);
    await again('snoozed-before');
    expect(await alerts.titlesAfter(GATHER)).toEqual([
      `Failures are back at ${slug}: 1 dead letter`,
    ]);
  });

  test('each team hears of its own items, even in a group that another team has open', async () => {
    const { driver, nixie } = incident;
    await nixie.person('viewer', 'payments');
    await incident.configure({ ownerRules: [{ type: 'refund.*', team: 'payments' }] });
    await alerts.addChannel({ slug: 'all' });
    await alerts.addChannel({ slug: 'default', team: 'default' });
    await alerts.addChannel({ slug: 'payments', team: 'payments' });
    await alerts.addChannel({ slug: 'other-kinds', alerts: ['batch.paused'] });
    await alerts.addChannel({ slug: 'disabled', disabled: true });
    const routes = async () =>
      (await alerts.after(GATHER)).map(({ path, data }) => `${data.team} ${path}`).sort();

    await driver.report(fail('order', 'down'));
    expect(await routes()).toEqual(['default /all', 'default /default']);
    bodyOf(
      await nixie.admin.post('/dead-letters', fail('refund', 'down', { type: 'refund.made' })),
    );
    expect(await routes()).toEqual(['payments /all', 'payments /payments']);
  });

  test('neither the payload nor the error text travels', async () => {
    await alerts.addChannel();
    await alerts.addChannel({ slug: 'chat', kind: 'slack' });
    const event = { type: 'markertype', body: { name: 'markername' } };
    await incident.driver.report(fail('markerid', 'markername is refused: markertext', event));
    const sent = await alerts.after(GATHER);
    expect(sent).toHaveLength(2);
    expect(JSON.stringify([sent, await alerts.list()])).not.toContain('marker');
  });

  test('a change that is rolled back takes its alert with it', async () => {
    const { ctx, admin } = incident.nixie;
    await alerts.addChannel();
    const actor = await loadUserActor(ctx.db, admin.id);
    const undone = ctx.db.transaction(async (tx) => {
      await reportDeadLetters(
        { ...ctx, db: tx },
        actor,
        Buffer.from(JSON.stringify(fail('e', 'x'))),
      );
      expect(await tx.$count(alertCauses, eq(alertCauses.topic, incident.slug))).toBe(1);
      tx.rollback();
    });
    await expect(undone).rejects.toThrow('Rollback');
    expect(await alerts.after(GATHER)).toEqual([]);
  });
});

describe('conditions', () => {
  test('items that fall overdue one after another are one alert, for channels that were there', async () => {
    const { driver, slug, nixie } = incident;
    await incident.configure({ responseTimeMs: HOUR });
    await driver.reportMany(30);
    await alerts.addChannel({ alerts: ['group.overdue'] });
    expect(await alerts.after(40 * MINUTE)).toEqual([]);
    await driver.reportMany(30, 'later');

    await nixie.store.advanceClock(21 * MINUTE);
    await alerts.addChannel({ slug: 'too-late' });
    const [alert, ...others] = await alerts.after(0);
    expect(others).toEqual([]);
    expect(alert).toMatchObject({
      path: '/on-call',
      data: { title: `30 dead letters overdue at ${slug}` },
    });
    expect(await driver.list(new URL(alert.data.url).searchParams.get('q'))).toHaveLength(30);
    expect(await alerts.after(5 * HOUR)).toEqual([]);
    await driver.submit('discard');
  });

  test('a snoozed group is overdue only once its snooze ends', async () => {
    const { driver, operator, nixie } = incident;
    await incident.configure({ responseTimeMs: HOUR });
    await driver.reportMany(1);
    await alerts.addChannel();
    const [{ id }] = await driver.groups();
    const snoozedUntil = new Date((await readClock(nixie.ctx.db)).getTime() + 3 * HOUR);
    bodyOf(await operator.patch(`/groups/${id}`, { snoozedUntil }));
    expect(await alerts.after(2 * HOUR)).toEqual([]);
    expect(await alerts.after(2 * HOUR)).toMatchObject([{ type: 'group.overdue' }]);
    await driver.submit('discard');
  });

  test('a collector that flaps is one alert an hour, and a paused one is none', async () => {
    const { db } = incident.nixie.ctx;
    const base = {
      name: 'Sample',
      kind: 'rabbitmq',
      url: 'amqp://127.0.0.1',
      queue: 'q',
      team: 'default',
    } as const;
    await db.insert(collectors).values([
      { ...base, slug: 'flapping' },
      { ...base, slug: 'resting', pausedAt: new Date() },
    ]);
    await alerts.addChannel();
    expect(await alerts.titlesAfter(2 * MINUTE)).toEqual(['Collector flapping is silent']);
    for (let flap = 0; flap < 3; flap += 1) {
      await db.update(collectors).set({ lastContactAt: NOW });
      expect(await alerts.after(0)).toEqual([]);
      expect(await alerts.after(2 * MINUTE)).toEqual([]);
    }
    expect(await alerts.titlesAfter(HOUR)).toEqual(['Collector flapping is silent']);
    expect(await alerts.after(5 * HOUR)).toEqual([]);
    await db.delete(collectors);
  });

  test('each queue that a collector loses is told, while it reads the others', async () => {
    const { ctx, admin, store } = incident.nixie;
    await alerts.addChannel();
    const source = { kind: 'rabbitmq', url: 'amqp://broker.invalid', queues: ['a', 'b', 'c'] };
    bodyOf(await admin.post('/collectors', { ...source, slug: 'shop' }));
    async function hearFrom(...names: string[]) {
      await store.advanceClock(2 * HOUR);
      await ctx.db.update(collectors).set({ lastContactAt: NOW });
      await ctx.db
        .update(collectorQueues)
        .set({ lastContactAt: NOW })
        .where(inArray(collectorQueues.name, names));
      return (await alerts.after(0)).map(({ data }) => data);
    }
    expect(await hearFrom('a', 'c')).toMatchObject([
      {
        title: 'Collector shop has lost 1 queue',
        lines: [expect.stringContaining('no contact with b for 2 h')],
        subjects: ['shop'],
      },
    ]);
    expect(await hearFrom('a', 'c')).toEqual([]);
    expect(await hearFrom('a')).toMatchObject([{ title: 'Collector shop has lost 2 queues' }]);
    await ctx.db.delete(collectors);
  });

  test('a collector that cannot see some failures says how many, and again after an acknowledgement', async () => {
    const { ctx, admin } = incident.nixie;
    const source = { name: 'Jobs', kind: 'bullmq', url: 'redis://127.0.0.1', queue: 'q' } as const;
    await alerts.addChannel();
    await ctx.db
      .insert(collectors)
      .values({ ...source, slug: 'jobs', team: 'default', pausedAt: NOW, missedCount: 350 });
    expect(JSON.stringify(await alerts.after(0))).toContain('jobs: 350 failed jobs were removed');
    expect((await admin.post('/collectors/jobs/acknowledge')).status).toBe(200);
    expect(await alerts.after(2 * HOUR)).toEqual([]);
    await ctx.db.update(collectors).set({ notice: 'Row security hides every row.' });
    expect(await alerts.titlesAfter(0)).toEqual(['Collector jobs cannot see some failures']);
    await ctx.db.delete(collectors);
  });
});

describe('batches', () => {
  test('a request and its decision are told, and several in a minute go together', async () => {
    const { driver, slug, owner, nixie } = incident;
    await incident.configure({ sensitivity: 'customer_facing' });
    const ids = await driver.reportMany(3);
    await alerts.addChannel();
    const request = (id: string) => driver.submit('discard', { ids: [id], reason: 'Too\r\nold' });

    const first = await request(ids[0]);
    expect(await alerts.after(0)).toMatchObject([
      {
        type: 'approval.requested',
        data: {
          title: `Batch ${first.id} at ${slug} waits for approval`,
          lines: [
            expect.stringMatching(
              /discard 1 dead letter. Requested by Sample operator 2: “Too old”$/,
            ),
          ],
          url: `${nixie.url}/batches/${first.id}`,
        },
      },
    ]);
    const [second] = [await request(ids[1]), await request(ids[2])];
    bodyOf(await owner.post(`/batches/${first.id}/approve`, { planHash: first.planHash }));
    expect(await alerts.titlesAfter(0)).toEqual([`Batch ${first.id} at ${slug} was approved`]);
    expect(await alerts.titlesAfter(MINUTE)).toEqual([`2 batches at ${slug} wait for approval`]);

    bodyOf(await owner.post(`/batches/${second.id}/reject`, { reason: 'Still needed' }));
    const [rejected] = await alerts.after(0);
    expect(rejected.data.lines[0]).toContain('Rejected by Sample owner 3: “Still needed”');
  });

  test('what people write on a financial batch stays in Nixie', async () => {
    const { driver, owner } = incident;
    await incident.configure({ sensitivity: 'financial' });
    await driver.reportMany(1);
    await alerts.addChannel();
    const batch = await driver.submit('replay', { reason: 'marker' });
    const sent = await alerts.after(0);
    bodyOf(await owner.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash }));
    await driver.command(batch, 'pause', { reason: 'marker' });
    sent.push(...(await alerts.after(0)));
    await driver.command(batch, 'cancel', { reason: 'marker' });
    sent.push(...(await alerts.after(0)));
    expect(sent.map(({ type }) => type)).toEqual([
      'approval.requested',
      'approval.decided',
      'batch.paused',
      'batch.finished',
    ]);
    expect(JSON.stringify(sent)).not.toContain('marker');
  });

  test('two workers tell once of a batch that pauses itself, and once of its end', async ({
    onTestFinished,
  }) => {
    const { driver, slug, receiver, nixie } = incident;
    await driver.reportMany(6);
    await alerts.addChannel({ alerts: ['batch.paused', 'batch.finished'] });
    const workers = [startWorker(nixie.ctx), startWorker(nixie.ctx)];
    onTestFinished(async () => void (await Promise.all(workers.map((worker) => worker.stop()))));
    receiver.respond(() => ({ status: 422 }));
    const batch = await driver.submit('replay', {
      pace: { canary: 2, pauseAboveFailureRate: 0.5 },
    });
    await alerts.inbox.waitFor(1);
    receiver.respond(() => ({ status: 200 }));
    await driver.command(batch, 'resume');
    await until(async () => expect(await alerts.list('state=sent')).toHaveLength(2));

    expect((await alerts.after(0)).map(({ data }) => [data.title, ...data.lines])).toEqual([
      [
        `Batch ${batch.id} at ${slug} is paused`,
        expect.stringContaining('2 of 2 in the canary failed'),
      ],
      [`Batch ${batch.id} at ${slug} finished`, expect.stringContaining('4 accepted, 2 failed')],
    ]);
  });
});
