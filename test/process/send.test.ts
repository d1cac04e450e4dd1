import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../support/command';
import { bodyOf, until } from '../support/driver';
import { freePort } from '../support/free-port';
import { idsSent, useIncident } from '../support/incident';
import { SENDER_SECRET } from '../support/ledger';
import { startReceiver } from '../support/receiver';

const t = useIncident();

function as({ token }, args: string[], env = {}) {
  return runCommand(args, { env: { NIXIE_URL: t.nixie.url, NIXIE_TOKEN: token, ...env } });
}

async function startHandler() {
  const handler = await startReceiver();
  onTestFinished(() => handler.close());
  return handler;
}

test('send posts the stored bytes once, with no secret of Nixie’s, and prints the reply safely', async () => {
  await t.configure({ headers: { authorization: 'Bearer sample-destination' } });
  const bytes = Buffer.from([0, 255, 13, 10, 39]);
  const event = {
    body: undefined,
    bodyBase64: bytes.toString('base64'),
    headers: { 'x-name': 'café' },
  };
  const [id] = await t.driver.report(t.driver.failure('a', event));
  const handler = await startHandler();
  handler.respond(() => ({
    status: 307,
    headers: { location: '/again' },
    body: `\x1b[2Jmoved${'.'.repeat(200_000)}`,
  }));

  const sent = await as(t.operator, ['send', id, '--to', `${handler.url}/hook?key=sample`]);
  expect(sent).toMatchObject({
    code: 8,
    err: expect.stringMatching(/Withheld: authorization[^]+only the start/),
  });
  expect(sent.out).toMatch(
    /^307 Temporary Redirect \(\d+ ms\)\nlocation: \/again\n[^]*\n\\u001b\[2Jmoved/,
  );
  expect(handler.requests).toMatchObject([
    { path: '/hook?key=sample', body: bytes, headers: { 'x-name': 'café' } },
  ]);
  expect(handler.requests[0].rawHeaders.join()).not.toMatch(/authorization|nixie_|signature/i);
  const item = await t.driver.item(id);
  expect(item).toMatchObject({ state: 'open', attemptCount: 1 });
  expect(item.timeline.at(-1).record.details.to).toBe(`${handler.url}/hook`);
  expect(t.receiver.requests).toEqual([]);

  const closed = await as(t.operator, ['send', id, '--to', `http://127.0.0.1:${await freePort()}`]);
  expect(closed).toMatchObject({ code: 8, err: expect.stringContaining('ECONNREFUSED') });
  expect((await as(t.operator, ['send', id, '--to', 'localhost:8080'])).code).toBe(2);
});

test('send needs a reveal for hidden values, and signs with a local secret as the senders’ libraries expect', async () => {
  await t.configure({
    maskPaths: ['/card'],
    signing: { scheme: 'stripe', secret: 'whsec_theirs' },
  });
  const [id] = await t.driver.report(t.driver.failure('a', { body: { card: '4242' } }));
  const handler = await startHandler();
  const send = (args, env = {}) => as(t.operator, ['send', id, '--to', handler.url, ...args], env);
  expect(await send([])).toMatchObject({
    code: 5,
    err: expect.stringContaining('--reveal REASON'),
  });
  expect(handler.requests).toEqual([]);

  const masked = await send(
    ['--masked', '--sign', '--scheme', 'standard', '-H', 'X-Key: mine', '--json'],
    { NIXIE_SIGNING_SECRET: SENDER_SECRET },
  );
  expect(JSON.parse(masked.out)).toMatchObject({ status: 200 });
  expect((await send(['--reveal', 'Ticket 88', '--sign', 'whsec_mine'])).code).toBe(0);
  const [first, second] = handler.requests;
  expect(first.headers['x-key']).toBe('mine');
  expect(
    new Webhook(SENDER_SECRET).verify(first.body, first.headers as Record<string, string>),
  ).toEqual({ card: '[hidden]' });
  expect(
    Stripe.webhooks.constructEvent(second.body, second.headers['stripe-signature'], 'whsec_mine'),
  ).toEqual({ card: '4242' });
  expect((await send([])).err).toContain('You have revealed its hidden values, so they are sent');
});

test('a token that only drafts is refused a replay with the status for a refusal', async () => {
  await t.driver.reportMany(1);
  const { token } = (await t.operator.post('/tokens', { name: 'Drafts', access: 'draft' })).body;
  const replay = ['replay', `destination:${t.slug}`, '--reason', 'Deployed', '--yes'];
  expect((await as({ token }, replay)).code).toBe(3);
});

test('a deploy job replays with a token of its own, and passes when there is nothing to do', async () => {
  const made = await as(t.nixie.admin, [
    'token',
    'create',
    'Deploy',
    '--scope',
    'replay',
    '--destination',
    t.slug,
  ]);
  const job = { token: made.out.trim() };
  const replay = (...more) =>
    as(job, ['replay', 'state:open', '--reason', 'Deployed', '--yes', ...more]);
  await t.driver.reportMany(1);
  const patch = [{ op: 'add', path: '/fixed', value: 'payload-marker' }];
  await t.driver.reaches(await t.driver.submit('correct', { patch }), { status: 'finished' });

  const first = await replay('--allow-empty');
  expect(first, first.err).toMatchObject({
    code: 0,
    out: expect.not.stringContaining('payload-marker'),
  });
  expect(idsSent(t.receiver)).toEqual(['e0']);
  const resolved = ['replay', `destination:${t.slug}`, '--reason', 'Again', '--yes'];
  const unfit = await as(t.operator, resolved);
  expect([unfit.code, unfit.err]).toEqual([2, expect.stringContaining('No item in this')]);
  const [plain, allowed, mistaken, taken] = await Promise.all([
    replay(),
    replay('--allow-empty', '--json'),
    replay('--allow-empty', 'state:opne'),
    as(t.operator, ['discard', `destination:${t.slug}`, '--reason', 'Old', '--allow-empty']),
  ]);
  expect([plain.code, allowed.code, mistaken.code, taken.code]).toEqual([2, 0, 2, 0]);
  expect([JSON.parse(allowed.out), taken.out]).toEqual([
    { items: [] },
    'There is nothing to do.\n',
  ]);

  const listed = await as(t.nixie.admin, ['token']);
  const [, id] = new RegExp(`^(\\S+) +Deploy +Requests replays for ${t.slug}`, 'm').exec(
    listed.out,
  );
  expect((await as(t.nixie.admin, ['token', 'revoke', id])).code).toBe(0);
  expect(bodyOf(await t.nixie.admin.get('/tokens')).items.map((one) => one.id)).not.toContain(id);
});

test('an export names the ids that it missed, and a failing collector its cause', async () => {
  const [id] = await t.driver.reportMany(1);
  const exported = await as(t.operator, ['export', '--ids', `${id},999999`]);
  expect(exported.err).toContain('1 id matched nothing');

  const url = `redis://127.0.0.1:${await freePort()}`;
  bodyOf(await t.nixie.admin.post('/collectors', { slug: t.slug, kind: 'sidekiq', url }));
  await until(async () =>
    expect((await as(t.operator, ['collectors'])).out).toMatch(/failing.*refuses connections/),
  );
  bodyOf(await t.nixie.admin.post(`/collectors/${t.slug}/pause`));
});

test('an import of nothing passes only with --allow-empty, which excuses no broken file', async () => {
  const env = { NIXIE_URL: t.nixie.url, NIXIE_TOKEN: t.operator.token };
  const runs = await Promise.all([
    runCommand(['import', '-'], { env, input: '\n' }),
    runCommand(['import', '-', '--allow-empty'], { env, input: '\n' }),
    runCommand(['import', '-', '--allow-empty'], { env, input: '[{"id":' }),
  ]);
  expect(runs.map(({ code }) => code === 0)).toEqual([false, true, false]);
});
