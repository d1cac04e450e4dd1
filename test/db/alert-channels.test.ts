import { readFileSync } from 'node:fs';
import { sql } from 'drizzle-orm';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { alertChannels } from '@/db/schema';
import { pruneAlerts } from '@/server/services/operations/alerts/prune';
import { findDueChannels, sendNextAlert } from '@/server/services/operations/alerts/send';
import { watchConditions } from '@/server/services/operations/alerts/watch';
import { startWorker } from '@/server/worker/start';
import { HOUR, MINUTE, SECOND, useAlerts } from '../support/alerts';
import { bodyOf, until } from '../support/driver';
import { gate } from '../support/incident';
import { startMailServer } from '../support/mail-server';
import { SAMPLE_SECRET } from '../support/senders';

const alerts = useAlerts();
const { incident } = alerts;
const PATH = '/alert-channels/on-call';

async function sendTest() {
  return bodyOf(await incident.nixie.admin.post(`${PATH}/test`));
}

async function mailServer(options?: object) {
  const server = await startMailServer(options);
  onTestFinished(async () => void (await server.close()));
  return server;
}

/** Raises an alert that is due at once, and that holds a person's words. */
async function requestApproval(reason = 'A sample reason') {
  await incident.configure({ sensitivity: 'customer_facing' });
  const ids = await incident.driver.report(incident.driver.failure(crypto.randomUUID()));
  return incident.driver.submit('discard', { ids, reason });
}
const APPROVALS = { alerts: ['approval.requested', 'approval.decided'] };

describe('settings', () => {
  test('a channel is for its team’s admins, and one for all teams is for theirs', async () => {
    const { nixie, operator } = incident;
    const teamAdmin = await nixie.person('admin', 'payments');
    await alerts.addChannel();
    const own = { slug: 'own', kind: 'slack', url: alerts.inbox.url, team: 'payments' };
    const refused = [
      await operator.get('/alert-channels'),
      await operator.get('/alerts'),
      await operator.post('/alert-channels', { ...own, team: 'default' }),
      await teamAdmin.post('/alert-channels', { ...own, team: null }),
      await teamAdmin.get(PATH),
      await teamAdmin.patch(PATH, { team: 'payments' }),
      await teamAdmin.post(`${PATH}/test`),
      await teamAdmin.delete(PATH),
    ];
    expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));

    bodyOf(await teamAdmin.post('/alert-channels', own));
    expect((await teamAdmin.patch('/alert-channels/own', { team: null })).status).toBe(403);
    expect(bodyOf(await teamAdmin.get('/alert-channels')).items).toMatchObject([{ slug: 'own' }]);
    await incident.driver.reportMany(1);
    expect(await alerts.after(10 * SECOND)).toHaveLength(1);
    expect(bodyOf(await teamAdmin.get('/alerts')).items).toEqual([]);
  });

  test('a webhook’s path, which may be its secret, is neither shown nor audited', async () => {
    const { admin } = incident.nixie;
    const { address } = await alerts.addChannel({ url: `${alerts.inbox.url}/s3cret-1` });
    expect(address).toBe(alerts.inbox.url);
    bodyOf(await admin.patch(PATH, { url: `${alerts.inbox.url}/s3cret-2` }));
    const { items } = bodyOf(await admin.get('/audit?limit=2'));
    expect(items.map(({ action }) => action)).toEqual([
      'alert_channel.updated',
      'alert_channel.created',
    ]);
    expect(JSON.stringify(items)).not.toContain('s3cret');
  });

  test('a webhook’s address that was stored with its path loses it in the upgrade, and still gets alerts', async () => {
    const { db } = incident.nixie.ctx;
    await alerts.addChannel();
    await db.execute(sql`update alert_channels set address = address || '/on-call'`);
    await db.execute(sql.raw(readFileSync('drizzle/0029_webhook-channel-origins.sql', 'utf8')));
    expect((await alerts.channel()).address).toBe(alerts.inbox.url);
    await incident.driver.reportMany(1);
    expect(await alerts.after(10 * SECOND)).toMatchObject([{ path: '/on-call' }]);
  });

  test('bad input names its field and stores nothing', async () => {
    const { admin, ctx } = incident.nixie;
    const slack = { slug: 'bad', kind: 'slack', url: alerts.inbox.url };
    const email = {
      slug: 'bad',
      kind: 'email',
      host: 'localhost',
      from: 'a@example.com',
      to: ['b@example.com'],
    };
    const cases = [
      ['url', { ...slack, url: undefined }],
      ['url', { ...slack, url: 'chat.example.com' }],
      ['host', { ...slack, host: 'localhost' }],
      ['team', { ...slack, team: 'nobody' }],
      ['alerts', { ...slack, alerts: [] }],
      ['secret', { ...slack, kind: 'webhook' }],
      ['secret', { ...slack, kind: 'webhook', secret: 'not base64!' }],
      ['host', { ...email, host: 'localhost:25' }],
      ['host', { ...email, host: 'user@localhost' }],
      ['password', { ...email, username: 'nixie' }],
      ['to[0]', { ...email, to: ['b@example.com\r\nBcc: c@example.com'] }],
      ['from', { ...email, from: 'Nixie <a@example.com>' }],
    ];
    for (const [field, channel] of cases) {
      const { status, body } = await admin.post('/alert-channels', channel);
      expect([status, body.errors[0].field]).toEqual([422, field]);
    }
    expect(await ctx.db.$count(alertChannels)).toBe(0);
    await alerts.addChannel();
    expect((await admin.post('/alert-channels', { ...slack, slug: 'on-call' })).status).toBe(409);
    expect((await admin.patch(PATH, { kind: 'slack' })).status).toBe(422);
    expect((await admin.get('/alert-channels/a%00')).status).toBe(404);
  });

  test('NIXIE_ALLOW_HOSTS binds every kind when it is saved, and mail when it is sent', async () => {
    const { admin, ctx } = incident.nixie;
    const { settings, mails } = await mailServer();
    await alerts.addChannel(settings);
    ctx.allowHosts = ['localhost'];
    onTestFinished(() => void (ctx.allowHosts = null));
    for (const channel of [settings, { kind: 'slack', url: alerts.inbox.url }]) {
      const { body } = await admin.post('/alert-channels', { slug: 'other', ...channel });
      expect(body.detail).toContain('not in NIXIE_ALLOW_HOSTS');
    }
    expect((await sendTest()).error).toContain('not in NIXIE_ALLOW_HOSTS');
    expect(mails).toEqual([]);
    expect(bodyOf(await admin.patch(PATH, { disabled: true })).health).toBe('disabled');
  });

  test('a secret is in no reply, error, audit record or column, though receivers repeat it', async () => {
    const { admin, ctx } = incident.nixie;
    const { settings } = await mailServer({
      onAuth: ({ password }, _session, done) => done(new Error(`Wrong: ${password}`)),
    });
    alerts.inbox.respond(({ path }) => ({ status: 404, body: `Cannot POST ${path}` }));
    const { url } = alerts.inbox;
    const seen = [
      await alerts.addChannel({ slug: 'chat', kind: 'slack', url: `${url}/services/marker` }),
      await alerts.addChannel({
        slug: 'hook',
        url: `${url}/in?key=marker`,
        secret: 'markermarker',
      }),
      await alerts.addChannel({
        slug: 'mail',
        ...settings,
        username: 'nixie',
        password: 'marker-pw',
      }),
      bodyOf(await admin.patch('/alert-channels/chat', { url: `${url}/services/marker2` })),
    ];
    for (const slug of ['chat', 'hook', 'mail']) {
      const result = bodyOf(await admin.post(`/alert-channels/${slug}/test`));
      expect(result.error).toMatch(/404|535/);
      seen.push(result, await alerts.channel(slug));
    }
    const rows = await ctx.db.select().from(alertChannels);
    bodyOf(await admin.delete('/alert-channels/mail'));
    const { items } = bodyOf(await admin.get('/audit?limit=8'));
    expect(items.map(({ action }) => action.replace('alert_channel.', '')).join()).toBe(
      'removed,tested,tested,tested,updated,created,created,created',
    );
    expect(items[4].details).toMatchObject({ channel: 'chat', secretsReplaced: ['url'] });
    const stored = rows.map((row) => ({ ...row, target: row.target.toString('latin1') }));
    expect(JSON.stringify([seen, items, stored])).not.toContain('marker');
  });

  test('a secret follows to another server only when that is asked for', async () => {
    const { admin } = incident.nixie;
    const { settings } = await mailServer();
    await alerts.addChannel();
    await alerts.addChannel({ slug: 'mail', ...settings, username: 'nixie', password: 'sample' });
    const moves = [
      [PATH, { url: incident.receiver.url }],
      ['/alert-channels/mail', { host: 'localhost' }],
      ['/alert-channels/mail', { security: 'starttls' }],
    ] as const;
    for (const [path, move] of moves) {
      expect((await admin.patch(path, move)).body.errors).toMatchObject([{ field: 'keepSecrets' }]);
      bodyOf(await admin.patch(path, { ...move, keepSecrets: true }));
    }
    bodyOf(await admin.patch('/alert-channels/mail', { host: '127.0.0.1', username: null }));
    bodyOf(await admin.patch(PATH, { url: `${incident.receiver.url}/same-origin` }));

    expect(await sendTest()).toEqual({ ok: true, error: null });
    const [{ body, headers }] = incident.receiver.requests;
    expect(new Webhook(SAMPLE_SECRET).verify(body, headers)).toMatchObject({ type: 'test' });
  });
});

describe('mail', () => {
  test('an alert is plain text with a link, and a reason cannot add a header or a recipient', async () => {
    const { settings, mails } = await mailServer({
      onAuth: ({ username, password }, _session, done) =>
        done(null, { user: `${username} ${password}` }),
    });
    const login = { host: 'localhost', username: 'nixie', password: 'sample' };
    await alerts.addChannel({ ...settings, ...login, ...APPROVALS });
    const batch = await requestApproval('x\r\nBcc: other@example.com\r\n.\r\n<b>y</b>');
    await alerts.after(0);

    const [{ id, state }] = await alerts.list();
    expect(state).toBe('sent');
    expect(mails).toMatchObject([{ to: ['on-call@example.com'], user: 'nixie sample' }]);
    const lines = mails[0].text.split('\r\n');
    expect(lines).toEqual(
      expect.arrayContaining([
        `Subject: [Nixie] Batch ${batch.id} at ${incident.slug} waits for approval`,
        `Message-ID: <${id}@example.com>`,
        'Content-Type: text/plain; charset=utf-8',
        `${incident.nixie.url}/batches/${batch.id}`,
        expect.stringContaining('x Bcc: other@example.com . <b>y</b>'),
      ]),
    );
  });

  test.each([
    ['starttls', {}, /STARTTLS/],
    ['starttls', { disabledCommands: [] }, /certificate/],
    ['tls', { secure: true }, /certificate/],
  ])('%s never falls back to a bare or unverified connection', async (security, options, why) => {
    const { settings, mails } = await mailServer(options);
    await alerts.addChannel({ ...settings, security });
    expect((await sendTest()).error).toMatch(why);
    expect(mails).toEqual([]);
  });

  test('a refused recipient is shown, and the others get no second copy', async () => {
    const { settings, mails } = await mailServer({
      onRcptTo: ({ address }, _session, done) =>
        done(address.startsWith('gone') ? new Error('No') : null),
    });
    await alerts.addChannel({
      ...settings,
      ...APPROVALS,
      to: ['gone@example.com', 'here@example.com'],
    });
    await requestApproval();
    await alerts.after(0);
    await alerts.after(HOUR);
    expect(mails).toMatchObject([{ to: ['here@example.com'] }]);
    expect(await alerts.channel()).toMatchObject({
      health: 'failing',
      error: expect.stringContaining('gone@example.com'),
    });
  });

  test.each([
    ['sent', []],
    ['failed', ['gone@example.com']],
  ])(
    'a recipient who is put off is retried alone, holds up nobody, and it ends %s',
    async (state, gone) => {
      const codes = { 'busy@example.com': 450, 'gone@example.com': 550 };
      const { settings, mails } = await mailServer({
        onRcptTo: ({ address }, _session, done) =>
          done(codes[address] && Object.assign(new Error('No'), { responseCode: codes[address] })),
      });
      const to = ['busy@example.com', 'here@example.com', ...gone];
      await alerts.addChannel({ ...settings, ...APPROVALS, to });
      const batch = await requestApproval();
      await alerts.after(0);
      await alerts.after(HOUR);
      expect(await alerts.list()).toMatchObject([
        { state: 'waiting', error: expect.stringContaining('busy@example.com (450)') },
      ]);
      await alerts.incident.driver.command(batch, 'cancel', { reason: 'Not needed' });
      await alerts.after(0);
      const recipients = () => mails.map((mail) => mail.to.join());
      expect(recipients()).toEqual(['here@example.com', 'here@example.com']);

      delete codes['busy@example.com'];
      await alerts.after(HOUR);
      await alerts.after(HOUR);
      expect(recipients().slice(2)).toEqual(['busy@example.com', 'busy@example.com']);
      expect(mails[2].text).toBe(mails[0].text);
      expect(await alerts.list()).toMatchObject([{ state }, { state }]);
    },
  );
});

describe('delivery', () => {
  test('alerts wait out Retry-After, keep their ids and order, and the channel’s health follows', async () => {
    await alerts.addChannel(APPROVALS);
    alerts.inbox.respond(() => ({
      status: 429,
      headers: { 'retry-after': '600' },
      body: 'rate_limited',
    }));
    const batch = await requestApproval();
    const [first] = await alerts.after(0);
    bodyOf(await incident.owner.post(`/batches/${batch.id}/reject`, { reason: 'No' }));
    expect(await alerts.after(9 * MINUTE)).toEqual([]);
    expect(await alerts.channel()).toMatchObject({
      health: 'failing',
      error: 'Answered 429 (rate_limited)',
      waitingCount: 2,
    });

    alerts.inbox.respond(() => ({ status: 200 }));
    expect(await alerts.after(MINUTE)).toMatchObject([first, { type: 'approval.decided' }]);
    const ids = alerts.inbox.requests.map(({ headers }) => headers['webhook-id']);
    expect(ids.slice(0, 2)).toEqual([first.data.id, first.data.id]);
    expect(await alerts.channel()).toMatchObject({
      health: 'working',
      error: null,
      waitingCount: 0,
    });
  });

  test('a redirect is not followed, retries end after a day, and the record after 30', async () => {
    const { ctx, store } = incident.nixie;
    await alerts.addChannel(APPROVALS);
    alerts.inbox.respond(() => ({ status: 307, headers: { location: incident.receiver.url } }));
    const batch = await requestApproval();
    expect(await alerts.after(0)).toHaveLength(1);
    expect(await alerts.after(HOUR)).toHaveLength(1);
    expect(await alerts.after(24 * HOUR)).toEqual([]);
    expect(incident.receiver.requests).toEqual([]);
    await pruneAlerts(ctx);
    expect(await alerts.list()).toMatchObject([
      { state: 'failed', attemptCount: 2, error: 'Answered 307. Redirects are not followed' },
    ]);
    await incident.driver.command(batch, 'cancel', { reason: 'Not needed' });
    await watchConditions(ctx);
    await store.advanceClock(31 * 24 * HOUR);
    await pruneAlerts(ctx);
    expect(await alerts.list()).toEqual([]);
  });

  test('a mended channel gets what waited at once, and a disabled one never does', async () => {
    const { admin } = incident.nixie;
    await alerts.addChannel(APPROVALS);
    await alerts.addChannel({ slug: 'off', ...APPROVALS });
    alerts.inbox.respond(({ path }) =>
      path === '/mended' ? { status: 200 } : { status: 503, headers: { 'retry-after': '600' } },
    );
    await requestApproval();
    await alerts.after(0);
    bodyOf(await admin.patch(PATH, { url: `${alerts.inbox.url}/mended` }));
    bodyOf(await admin.patch('/alert-channels/off', { disabled: true }));
    bodyOf(await admin.patch('/alert-channels/off', { disabled: false }));
    expect(await alerts.after(0)).toMatchObject([{ path: '/mended' }]);
    expect(await alerts.after(HOUR)).toEqual([]);
    expect(await alerts.list('channel=off')).toMatchObject([{ state: 'cancelled' }]);
  });

  test('a claim keeps other workers off until it expires, and then its late result is dropped', async () => {
    const { ctx } = incident.nixie;
    await alerts.addChannel(APPROVALS);
    const reply = gate<{ status: number }>();
    alerts.inbox.respond(() => reply.opened);
    await requestApproval();
    const [id] = await findDueChannels(ctx);
    const racing = Array.from({ length: 4 }, () => sendNextAlert(ctx, id));
    await alerts.inbox.waitFor(1);
    let ended = 0;
    for (const pass of racing) void pass.then(() => (ended += 1));
    await until(() => expect(ended).toBe(3));

    alerts.inbox.respond(() => ({ status: 200 }));
    const [first, again, ...others] = await alerts.after(21 * SECOND);
    expect([again, others]).toEqual([first, []]);
    reply.open({ status: 400 });
    await Promise.all(racing);
    expect(await alerts.list()).toMatchObject([{ state: 'sent', attemptCount: 2, error: null }]);
    expect((await alerts.channel()).health).toBe('working');
  });

  test('a channel that never answers holds up no other', async () => {
    await alerts.addChannel({ slug: 'dead', alerts: ['approval.requested'] });
    await alerts.addChannel({ alerts: ['approval.requested'] });
    const reply = gate<{ status: number }>();
    alerts.inbox.respond(({ path }) => (path === '/dead' ? reply.opened : { status: 200 }));
    const worker = startWorker(incident.nixie.ctx);
    onTestFinished(worker.stop);
    await requestApproval();
    await until(async () => expect(await alerts.list('state=sent')).toHaveLength(1));
    expect(await alerts.list('channel=dead')).toMatchObject([{ state: 'waiting', error: null }]);
    reply.open({ status: 200 });
  });
});

test('an approval that lapses before its alert is sent is not told as a cancellation', async () => {
  const { nixie, driver } = incident;
  await incident.configure({ sensitivity: 'customer_facing' });
  await alerts.addChannel({ alerts: ['approval.decided'] });
  const [item] = await driver.reportMany(1);
  const now = Date.parse((await driver.item(item)).lastAttemptAt);
  const startAt = new Date(now + 24 * 60 * MINUTE).toISOString();
  const { id, planHash } = await driver.submit('replay', { pace: { startAt } });
  const approver = await nixie.person('owner', 'default');
  bodyOf(await approver.post(`/batches/${id}/approve`, { planHash }));
  bodyOf(await nixie.admin.patch(`/users/${approver.id}`, { disabled: true }));
  await driver.reaches({ id }, { status: 'awaiting_approval' });
  expect(await alerts.after(MINUTE)).toEqual([]);
});
