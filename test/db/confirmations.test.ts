import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { createCaller } from '../support/client';
import { bodyOf, until } from '../support/driver';
import { idsSent, useIncident } from '../support/incident';
import { SENDER_SECRET } from '../support/ledger';
import { useEndpoint } from '../support/live';

const t = useIncident();
const live = useEndpoint(t);
const say = (outcome, event, client = t.nixie.admin) =>
  client.post('/confirmations', { destination: t.slug, outcome, event });
const reported = (id) => ({ source: 'shop', id });
const makeToken = async (scope, destination) =>
  bodyOf(await t.nixie.admin.post('/tokens', { name: 'Receiver', scopes: [scope], destination }))
    .token;

describe('by callback', () => {
  beforeEach(() => t.configure({ completion: 'callback' }));

  test('a batch is done only when each item is confirmed, has failed, or has missed its deadline', async () => {
    t.receiver.respond(() => ({ status: 202 }));
    const ids = await t.driver.reportMany(3);
    const batch = await t.driver.submit('replay');
    await t.driver.reaches(batch, { status: 'running', counts: { unconfirmed: 3 } });
    expect(await t.driver.item(ids[0])).toMatchObject({
      state: 'unconfirmed',
      delivery: { confirmBy: expect.any(String) },
    });

    expect(bodyOf(await say('processed', reported('e0')))).toEqual({
      status: 'applied',
      deadLetterId: ids[0],
    });
    expect(bodyOf(await say('processed', reported('e0'))).status).toBe('duplicate');
    bodyOf(await say('failed', reported('e1')));
    await t.nixie.store.advanceClock(900_000);
    await t.driver.reaches(batch, {
      status: 'finished',
      counts: { confirmed: 1, failed: 1, unknown: 1 },
    });
    await t.nixie.store.advanceClock(-900_000);

    expect(await Promise.all(ids.map(t.driver.item))).toMatchObject([
      { state: 'resolved', resolution: 'confirmed', attemptCount: 2 },
      { state: 'open', category: 'processing_error', stopReason: 'processing_failed' },
      { state: 'open', category: 'outcome_unknown', stopReason: 'not_confirmed' },
    ]);
    expect(t.receiver.requests).toHaveLength(3);
  });

  test.each([
    ['processed', 'drop', { state: 'resolved', resolution: 'confirmed' }],
    ['processed', { status: 202 }, { state: 'resolved', resolution: 'confirmed' }],
    ['failed', { status: 202 }, { state: 'open', category: 'processing_error' }],
  ])('“%s” said before the reply %j stands', async (outcome, reply, expected) => {
    t.receiver.respond(async ({ headers }) => {
      await t.nixie.admin.post('/confirmations', {
        destination: t.slug,
        webhookId: headers['webhook-id'],
        outcome,
      });
      return reply;
    });
    const [id] = await t.driver.reportMany(1);
    await t.driver.replay();
    expect(await t.driver.item(id)).toMatchObject({ ...expected, attemptCount: 2 });
    expect(t.receiver.requests).toHaveLength(1);
  });

  test('a late “processed” resolves an open, waiting or unsent item, which its batch skips', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    await t.owner.post(`/destinations/${t.slug}/pause`);
    await t.driver.reportMany(3);
    bodyOf(await say('processed', reported('e0')));
    const batch = await t.driver.submit('replay');
    bodyOf(await say('processed', reported('e1')));
    bodyOf(await t.owner.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash }));
    bodyOf(await say('processed', reported('e2')));

    expect(await t.driver.batch(batch.id)).toMatchObject({
      status: 'finished',
      total: 2,
      counts: { skipped: 2 },
    });
    expect((await t.driver.list()).map(({ resolution }) => resolution)).toEqual(
      Array(3).fill('confirmed'),
    );
  });

  test('“processed” resolves a discarded item, so that it cannot be restored and sent again', async () => {
    const [id] = await t.driver.reportMany(1);
    await t.driver.submit('discard');
    bodyOf(await say('processed', reported('e0')));
    expect(await t.driver.item(id)).toMatchObject({ state: 'resolved', resolution: 'confirmed' });
  });

  test('a canary waits for its confirmations, and failed ones pause the batch', async () => {
    await t.driver.reportMany(5);
    const batch = await t.driver.submit('replay', {
      pace: { canary: 2, pauseAboveFailureRate: 0.5 },
    });
    await t.driver.reaches(batch, { stage: 'canary', counts: { unconfirmed: 2 } });
    for (const id of ['e0', 'e1']) bodyOf(await say('failed', reported(id)));
    expect(await t.driver.batch(batch.id)).toMatchObject({
      status: 'paused',
      counts: { failed: 2, waiting: 3 },
    });
    expect(t.receiver.requests).toHaveLength(2);
  });

  test('a live delivery is confirmed too, and a failure, even a late one, opens a dead letter', async () => {
    await t.owner.post(`/destinations/${t.slug}/pause`);
    await live.send('e');
    expect((await say('processed', live.reference('e'))).status).toBe(409);
    await t.owner.post(`/destinations/${t.slug}/resume`);
    await live.stored('e', { state: 'unconfirmed' });
    bodyOf(await say('processed', live.reference('e')));
    await live.stored('e', { resolution: 'confirmed', state: null });

    bodyOf(await say('failed', live.reference('e')));
    await live.deadLetter({ state: 'open', category: 'processing_error', attemptCount: 1 });
  });

  test('a live delivery that is never confirmed becomes a dead letter at its deadline', async () => {
    await t.configure({ confirmWithinMs: 100 });
    await live.send('e');
    await live.deadLetter({
      category: 'outcome_unknown',
      stopReason: 'not_confirmed',
      hasUnknownOutcome: true,
    });
    expect(t.receiver.requests).toHaveLength(1);
  });

  test('only an admin or the destination’s own token confirms, and that token can do nothing else', async () => {
    const [id] = await t.driver.reportMany(1);
    bodyOf(await t.nixie.admin.post('/destinations', { slug: 'other', url: t.receiver.url }));
    const caller = async (...token) => createCaller(t.nixie.url, await makeToken(...token));
    for (const client of [
      t.owner,
      await caller('confirm', 'other'),
      await caller('report', t.slug),
    ]) {
      expect((await say('processed', reported('e0'), client)).status).toBe(403);
    }
    const own = await caller('confirm', t.slug);
    expect((await own.post('/dead-letters', t.driver.failure('x'))).status).toBe(403);
    for (const path of ['/dead-letters', `/dead-letters/${id}/body`, '/batches', '/destinations'])
      expect((await own.get(path)).status).toBe(403);
    expect((await say('processed', reported('unknown'), own)).status).toBe(404);
    expect((await say('processed', reported('e0'), own)).status).toBe(200);
  });

  test('the example receiver has one effect for an event sent twice, and confirms both', async () => {
    const LEDGER = join(t.nixie.store.dataDir, 'ledger.jsonl');
    const env = {
      NIXIE_URL: t.nixie.url,
      NIXIE_TOKEN: await makeToken('confirm', t.slug),
      DESTINATION: t.slug,
      SIGNING_SECRET: SENDER_SECRET,
      LEDGER,
      PORT: '0',
    };
    const child = spawn(process.execPath, ['examples/idempotent-receiver.js'], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill());
    const [url] = /http\S+/.exec(String(await once(child.stdout, 'data')));
    await t.configure({ url, signing: { scheme: 'standard', secret: SENDER_SECRET } });
    expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(401);

    await live.send('e');
    await live.stored('e', { resolution: 'confirmed' });
    await t.driver.command(bodyOf(await live.act('e', 'redeliver')).batch, 'submit');
    await live.deadLetter({ resolution: 'confirmed', attemptCount: 2 });
    expect(readFileSync(LEDGER, 'utf8')).toBe('{"webhookId":"e","event":{"id":"e"}}\n');
  });
});

describe('by probe', () => {
  let known: Map<string, string>;
  const sends = () =>
    idsSent({ requests: t.receiver.requests.filter(({ method }) => method === 'POST') });

  /** `process` says what a send leaves in the receiver's books, and what it answers. */
  function serve(process) {
    t.receiver.respond(({ method, path, body, headers }) => {
      if (method === 'POST') return process(JSON.parse(body.toString()).id);
      if (headers.authorization !== 'Bearer secret') return { status: 401 };
      const outcome = known.get(decodeURIComponent(path.slice('/status/'.length)));
      return outcome
        ? { status: 200, body: JSON.stringify({ outcome, reference: 'L-1' }) }
        : { status: 404 };
    });
  }

  beforeEach(async () => {
    known = new Map();
    await t.configure({
      completion: 'probe',
      probeUrl: `${t.receiver.url}/status/{id}`,
      headers: { authorization: 'Bearer secret' },
    });
  });

  test('a replay skips what is already processed or under way, and asks about the rest', async () => {
    known.set('done/1?', 'processed').set('busy', 'pending');
    serve((id) => known.set(id, id === 'bad' ? 'failed' : 'processed') && { status: 202 });
    const ids = await t.driver.report(
      ...['done/1?', 'busy', 'good', 'bad'].map((id) => t.driver.failure(id)),
    );
    const batch = await t.driver.submit('replay');
    await t.driver.reaches(batch, { counts: { confirmed: 2, failed: 1, unconfirmed: 1 } });
    known.set('busy', 'processed');
    await t.driver.reaches(batch, { status: 'finished' });

    expect(sends().sort()).toEqual(['bad', 'good']);
    expect(await Promise.all(ids.map(t.driver.item))).toMatchObject([
      { resolution: 'already_processed', attemptCount: 1 },
      { resolution: 'confirmed', attemptCount: 1 },
      { resolution: 'confirmed', attemptCount: 2 },
      { state: 'open', category: 'processing_error' },
    ]);
  });

  test('an id that would be a step of the path is not asked about at another address', async () => {
    serve(() => ({ status: 202 }));
    await t.driver.report(t.driver.failure('.'), t.driver.failure('..'));
    expect((await t.driver.replay()).counts.failed).toBe(2);
    expect(t.receiver.requests).toEqual([]);
  });

  test('a live delivery whose reply is lost is asked about, not sent again', async () => {
    serve((id) => known.set(id, 'processed') && 'drop');
    await live.send('e');
    await live.stored('e', { resolution: 'already_processed' });
    expect(sends()).toEqual(['e']);
  });

  test.each([
    [{ status: 500 }, 'downstream_unavailable'],
    [{ status: 200, body: '<html>' }, 'configuration'],
  ])('when the probe gets %j, nothing is sent blind', async (reply, category) => {
    t.receiver.respond(() => reply);
    const [id] = await t.driver.reportMany(1);
    expect((await t.driver.replay()).counts.failed).toBe(1);
    expect(await t.driver.item(id)).toMatchObject({
      category,
      message: expect.stringContaining('status probe'),
    });
    expect(sends()).toEqual([]);
  });

  test('a probe’s Retry-After holds the destination', async () => {
    t.receiver.respond(() => ({ status: 429, headers: { 'retry-after': '600' } }));
    await t.driver.reportMany(1);
    await t.driver.reaches(await t.driver.submit('replay'), {
      status: 'running',
      target: { holdUntil: expect.any(String) },
    });
    expect(t.receiver.requests).toHaveLength(1);
  });

  test('what was accepted before a pause is still asked about', async () => {
    serve((id) => known.set(id, 'pending') && { status: 202 });
    await live.send('e');
    await live.stored('e', { state: 'unconfirmed' });
    bodyOf(await t.owner.post(`/destinations/${t.slug}/pause`));
    known.set('e', 'processed');
    await live.stored('e', { resolution: 'confirmed' });
  });

  test('an event that the receiver never finishes is reopened at the deadline', async () => {
    await t.configure({ confirmWithinMs: 1000 });
    serve((id) => known.set(id, 'pending') && { status: 202 });
    const [id] = await t.driver.reportMany(1);
    await t.driver.submit('replay');
    await until(async () =>
      expect(await t.driver.item(id)).toMatchObject({ state: 'open', stopReason: 'not_confirmed' }),
    );
  });

  test.each([
    null,
    'http://127.0.0.1/status',
    'http://{id}.example.com/',
    'http://127.0.0.1/{id}/{other}',
  ])('the status URL %s is refused', async (probeUrl) => {
    const { body } = await t.nixie.admin.patch(`/destinations/${t.slug}`, { probeUrl });
    expect([body.status, body.errors[0].field]).toEqual([422, 'probeUrl']);
  });
});
