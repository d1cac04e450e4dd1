import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bodyOf, until } from '../support/driver';
import { gate, idsSent, useIncident } from '../support/incident';
import { startReceiver } from '../support/receiver';

const t = useIncident();
const answer = (status, headers = {}) => t.receiver.respond(() => ({ status, headers }));
const idOf = ({ body }) => JSON.parse(body.toString()).id;

describe('on the wire', () => {
  test.each(['in bulk', 'alone'])('every kind of body arrives byte for byte, %s', async (how) => {
    const bodies = [
      '{"zz":1, "10":2,"2":3,"zz":4}\n',
      '\uFEFF{"a":1}\r\n',
      '',
      [0x08, 0x96, 0x01, 0x00, 0xff],
      gzipSync('text'),
    ].map((body) => Buffer.from(body));
    const all = await t.driver.report(
      ...bodies.map((body, n) =>
        t.driver.failure(`e${n}`, { body: undefined, bodyBase64: body.toString('base64') }),
      ),
    );
    for (const ids of how === 'alone' ? all.map((id) => [id]) : [all]) {
      expect((await t.driver.replay({ ids })).counts.accepted).toBe(ids.length);
    }
    expect(t.receiver.requests.map(({ body }) => body).sort(Buffer.compare)).toEqual(
      bodies.sort(Buffer.compare),
    );
  });

  test('headers keep their order, repeats and types, or the preview names them', async () => {
    const headers = [
      ['hop', 'a'],
      ['offset', { type: 'number', value: '9007199254740993' }],
      ['hop', 'b'],
      ['raw', { type: 'bytes', value: 'AP8=' }],
      ['none', null],
    ];
    const [id] = await t.driver.report(t.driver.failure('e', { headers }));
    expect((await t.driver.item(id)).headers).toEqual(headers);
    const draft = await t.driver.draft('replay');
    expect(draft.headers.dropped).toEqual([
      { name: 'raw', reason: 'unsendable' },
      { name: 'none', reason: 'unsendable' },
    ]);
    await t.driver.command(draft, 'submit');
    const [{ rawHeaders }] = await t.receiver.waitFor(1);
    expect(rawHeaders.join(' ')).toContain('hop a offset 9007199254740993 hop b');
  });

  test('five failed replays resend no stale header, add none, and use the current credential', async () => {
    await t.configure({ headers: { authorization: 'Bearer current' } });
    answer(400);
    const headers = [
      ['hop', 'a'],
      ['hop', 'b'],
      ['Content-Length', '999'],
      ['Host', 'old.example'],
      ['Expires', 'Thu, 01 Jan 2026 00:00:00 GMT'],
      ['x-death', '1'],
      ['Authorization', 'Bearer captured'],
    ];
    const [id] = await t.driver.report(t.driver.failure('e', { headers }));
    for (let round = 0; round < 5; round += 1) await t.driver.replay();

    const [first, ...later] = t.receiver.requests;
    expect(later.map(({ rawHeaders }) => rawHeaders)).toEqual(Array(4).fill(first.rawHeaders));
    expect(first.headers).toMatchObject({
      hop: 'a, b',
      'content-length': '10',
      authorization: 'Bearer current',
    });
    expect(first.rawHeaders.join()).not.toMatch(/old\.example|expires|x-death|captured/i);
    expect(await t.driver.list()).toMatchObject([{ id, state: 'open', attemptCount: 6 }]);
  });

  test('a redirect is a configuration fault, and the other address gets nothing', async () => {
    const other = await startReceiver();
    onTestFinished(other.close);
    answer(302, { location: other.url });
    const [id] = await t.driver.reportMany(1);
    await t.driver.replay();
    expect(await t.driver.item(id)).toMatchObject({
      state: 'open',
      category: 'configuration',
      stopReason: 'not_retryable',
    });
    expect(other.requests).toEqual([]);
  });
});

describe('outcomes', () => {
  test.each([
    [{}, 200, 'accepted', 'accepted'],
    [{ completion: 'response' }, 200, 'confirmed', 'confirmed'],
    [{ completion: 'response' }, 202, 'accepted', 'accepted'],
    [{ statusMap: { 409: 'already_processed' } }, 409, 'confirmed', 'already_processed'],
  ])('with %j a %i counts as %s', async (settings, status, outcome, resolution) => {
    await t.configure(settings);
    answer(status);
    const [id] = await t.driver.reportMany(1);
    expect((await t.driver.replay()).counts[outcome]).toBe(1);
    expect(await t.driver.item(id)).toMatchObject({ state: 'resolved', resolution });
  });

  test('a passing fault is retried three times with one key, and the item says which bound stopped it', async () => {
    answer(503);
    const [id] = await t.driver.reportMany(1);
    expect((await t.driver.replay()).counts.failed).toBe(1);
    expect(t.receiver.requests).toHaveLength(3);
    expect(new Set(t.receiver.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(
      1,
    );
    expect(await t.driver.item(id)).toMatchObject({
      state: 'open',
      attemptCount: 4,
      stopReason: 'max_attempts',
    });

    await t.configure({
      retry: { maxAttempts: 1000, maxElapsedMs: 100, baseDelayMs: 40, maxDelayMs: 40 },
    });
    await t.driver.replay();
    expect((await t.driver.item(id)).stopReason).toBe('max_elapsed');
  });

  test.each([
    [true, 2, 'accepted'],
    [false, 1, 'unknown'],
  ])(
    'where idempotent is %s, a dropped reply means %i sends and ends %s',
    async (idempotent, sends, outcome) => {
      await t.configure({ idempotent });
      t.receiver.respond(() => (t.receiver.requests.length === 1 ? 'drop' : { status: 200 }));
      const [id] = await t.driver.reportMany(1);
      expect((await t.driver.replay()).counts[outcome]).toBe(1);
      expect(t.receiver.requests).toHaveLength(sends);
      expect((await t.driver.item(id)).hasUnknownOutcome).toBe(true);
    },
  );

  test('a failed replay is its group’s latest failure, but no new arrival', async () => {
    answer(422);
    const lastAttemptAt = '2026-01-01T00:00:00.000Z';
    await t.driver.report(t.driver.failure('e', {}, { status: 422, lastAttemptAt }));
    await t.driver.replay();
    const [group] = await t.driver.groups();
    expect(group.lastArrivalAt).toBe(lastAttemptAt);
    expect(group.lastFailureAt).not.toBe(lastAttemptAt);
  });

  test('one key’s events go in event order, and a refusal holds back that key alone', async () => {
    t.receiver.respond((request) => ({ status: idOf(request) === 'a-update' ? 422 : 200 }));
    const step = (key, name, day) =>
      t.driver.failure(`${key}-${name}`, { orderingKey: key, time: `2026-01-0${day}T00:00:00Z` });
    const [close] = await t.driver.report(
      ...['a', 'b'].flatMap((key) => [
        step(key, 'close', 3),
        step(key, 'create', 1),
        step(key, 'update', 2),
      ]),
    );
    expect((await t.driver.replay()).counts).toMatchObject({ accepted: 4, failed: 1, skipped: 1 });

    const sentFor = (key) => idsSent(t.receiver).filter((id) => id.startsWith(key));
    expect(sentFor('a')).toEqual(['a-create', 'a-update']);
    expect(sentFor('b')).toEqual(['b-create', 'b-update', 'b-close']);
    const item = await t.driver.item(close);
    expect([item.state, item.timeline.at(-1).detail]).toEqual([
      'open',
      expect.stringContaining('Held back'),
    ]);
  });
});

describe('control', () => {
  test('pause, a change of rate and resume lose and repeat nothing', async () => {
    await t.driver.reportMany(30);
    const batch = await t.driver.submit('replay', { pace: { ratePerSecond: 0.01 } });
    await t.driver.reaches(batch, { counts: { accepted: 1 } });
    await t.driver.command(batch, 'pause', { reason: 'Checking' });
    bodyOf(await t.operator.patch(`/batches/${batch.id}`, { pace: { ratePerSecond: 500 } }));
    // Another batch runs to its end while this one stays still.
    await t.driver.replay({ ids: await t.driver.reportMany(1, 'other') });
    expect(idsSent(t.receiver)).toEqual(['e0', 'other0']);

    await t.driver.command(batch, 'resume');
    const { throughput } = await t.driver.reaches(batch, {
      status: 'finished',
      counts: { accepted: 30 },
    });
    expect(t.receiver.requests).toHaveLength(31);
    expect(throughput.reduce((sum, { sent }) => sum + sent, 0)).toBe(30);
    const history = (await t.nixie.admin.get(`/audit?batchId=${batch.id}`)).body.items.map(
      ({ action }) => action,
    );
    expect(history.reverse()).toEqual(
      ['submitted', 'paused', 'rate_changed', 'resumed', 'finished'].map((name) => `batch.${name}`),
    );
  });

  test('a try that got no answer keeps its item unknown, though the retries are refused', async () => {
    await t.configure({
      idempotent: true,
      retry: { maxAttempts: 2, baseDelayMs: 1, maxDelayMs: 1 },
    });
    const [id] = await t.driver.reportMany(1);
    const replayGetting = async (...replies) => {
      t.receiver.respond(() => replies.shift());
      return (await t.driver.replay()).counts;
    };
    expect(await replayGetting('drop', { status: 503 })).toMatchObject({ unknown: 1, failed: 0 });
    expect(await replayGetting({ status: 503 }, { status: 503 })).toMatchObject({
      unknown: 0,
      failed: 1,
    });

    await t.configure({ retry: { maxAttempts: 3 } });
    const replies = ['drop', { status: 503, headers: { 'retry-after': '600' } }];
    t.receiver.respond(() => replies.shift());
    const batch = await t.driver.submit('replay');
    await until(async () => expect((await t.driver.item(id)).attemptCount).toBe(7));
    expect((await t.driver.command(batch, 'cancel')).counts).toMatchObject({
      unknown: 1,
      failed: 0,
    });
  });

  test('cancel frees what is unsent, while a send in flight keeps its item until its outcome', async () => {
    await t.configure({ concurrency: 1 });
    const reply = gate<{ status: number }>();
    t.receiver.respond(() => reply.opened);
    const [first] = await t.driver.reportMany(5);
    const batch = await t.driver.submit('replay');
    await t.receiver.waitFor(1);
    expect((await t.driver.command(batch, 'cancel')).counts).toMatchObject({
      waiting: 1,
      skipped: 4,
    });
    expect(await t.driver.list('state:held')).toMatchObject([{ id: first }]);

    reply.open({ status: 503 });
    await t.driver.reaches(batch, { status: 'cancelled', counts: { waiting: 0, failed: 1 } });
    expect(await t.driver.item(first)).toMatchObject({
      state: 'open',
      stopReason: 'batch_stopped',
    });
    expect(t.receiver.requests).toHaveLength(1);
  });

  test('a canary covers the event types, and when it fails the rest use no attempt', async () => {
    answer(422);
    await t.driver.report(
      ...Array.from({ length: 30 }, (_, n) =>
        t.driver.failure(`e${n}`, { type: n < 28 ? 'common' : `rare${n}` }),
      ),
    );
    const batch = await t.driver.submit('replay', {
      pace: { canary: 3, pauseAboveFailureRate: 0.5 },
    });
    await t.driver.reaches(batch, {
      status: 'paused',
      statusReason: expect.stringContaining('3 of 3 in the canary failed'),
    });
    expect(idsSent(t.receiver).sort()).toEqual(['e0', 'e28', 'e29']);

    answer(200);
    await t.driver.command(batch, 'resume');
    await t.driver.reaches(batch, { status: 'finished', counts: { accepted: 27, failed: 3 } });
  });

  test('a credential that expires mid-batch pauses it after a few refusals, and nothing is resent', async () => {
    await t.configure({ concurrency: 1 });
    t.receiver.respond(({ headers }) => ({
      status: t.receiver.requests.length <= 10 || headers.authorization ? 200 : 401,
    }));
    await t.driver.reportMany(40);
    const batch = await t.driver.submit('replay', { pace: { pauseAboveFailureRate: 0.5 } });
    await t.driver.reaches(batch, {
      status: 'paused',
      statusReason: expect.stringContaining('authentication'),
      counts: { accepted: 10, failed: 6 },
    });

    await t.configure({ headers: { authorization: 'Bearer renewed' } });
    await t.driver.command(batch, 'resume');
    await t.driver.reaches(batch, { status: 'finished', counts: { accepted: 34 } });
    expect(t.receiver.requests).toHaveLength(40);
  });

  test('a batch that starts at a set time holds its items and sends nothing before it', async () => {
    await t.driver.reportMany(2);
    const startAt = new Date(Date.now() + 3_600_000).toISOString();
    const batch = await t.driver.submit('replay', { pace: { startAt } });
    await t.driver.replay({ ids: await t.driver.reportMany(1, 'other') });
    expect(idsSent(t.receiver)).toEqual(['other0']);
    expect(await t.driver.list('state:held')).toHaveLength(2);

    await t.nixie.store.advanceClock(3_600_000);
    await t.driver.reaches(batch, { status: 'finished', counts: { accepted: 2 } });
  });

  test('a canary that waits for recovery is retried past the usual bound, and then the rest go', async () => {
    answer(503);
    await t.driver.reportMany(10);
    const pace = { canary: 2, waitForRecovery: true, pauseAboveFailureRate: 0.5 };
    const batch = await t.driver.submit('replay', { pace });
    await t.receiver.waitFor(20);
    expect(await t.driver.batch(batch.id)).toMatchObject({
      status: 'running',
      awaitingRecovery: true,
    });
    expect(new Set(idsSent(t.receiver))).toEqual(new Set(['e0', 'e1']));

    answer(200);
    await t.driver.reaches(batch, { status: 'finished', counts: { accepted: 10 } });
  });

  test('a ramp starts low and doubles to the top rate', async () => {
    await t.driver.reportMany(200);
    const batch = await t.driver.submit('replay', { pace: { ratePerSecond: 10, ramp: true } });
    expect(batch).toMatchObject({ stage: 'ramp', currentRatePerSecond: 5 });
    await t.driver.reaches(batch, { stage: 'steady', currentRatePerSecond: 10 });
    answer(429);
    await t.driver.reaches(batch, {
      stage: 'ramp',
      currentRatePerSecond: expect.toSatisfy((rate) => rate <= 5),
    });
  });
});

describe('Retry-After', () => {
  const refuseFirst = (retryAfter) =>
    t.receiver.respond(() =>
      t.receiver.requests.length === 1
        ? { status: 429, headers: { 'retry-after': retryAfter() } }
        : { status: 200 },
    );

  test.each([
    ['seconds', () => '1'],
    ['a date', () => new Date(Date.now() + 2500).toUTCString()],
  ])('as %s it silences the whole destination', async (_, retryAfter) => {
    await t.configure({ concurrency: 1 });
    refuseFirst(retryAfter);
    await t.driver.reportMany(3);
    expect((await t.driver.replay()).counts.accepted).toBe(3);
    expect(t.receiver.requests[1].at - t.receiver.requests[0].at).toBeGreaterThanOrEqual(1000);
  });

  test('junk falls back to backoff', async () => {
    refuseFirst(() => 'soon');
    await t.driver.reportMany(1);
    expect(await t.driver.replay()).toMatchObject({
      counts: { accepted: 1 },
      target: { holdUntil: null },
    });
  });

  test('a huge wait pauses the batch visibly, until someone lifts the hold', async () => {
    await t.configure({ concurrency: 1 });
    refuseFirst(() => '999999');
    await t.driver.reportMany(3);
    const batch = await t.driver.submit('replay');
    await t.driver.reaches(batch, {
      status: 'paused',
      statusReason: expect.stringContaining('Retry-After'),
      target: { holdUntil: expect.any(String) },
    });
    await t.driver.command(batch, 'resume');
    expect(t.receiver.requests).toHaveLength(1);

    bodyOf(await t.owner.post(`/destinations/${t.slug}/resume`));
    await until(() => expect(t.receiver.requests).toHaveLength(4));
  });
});
