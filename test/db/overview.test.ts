import { sql } from 'drizzle-orm';
import { afterEach, describe, expect, test } from 'vitest';
import { SPAN_NAMES } from '@/domain/triage/overview';
import { pruneBuckets } from '@/server/services/insight/overview/prune';
import { sampleWaiting } from '@/server/services/insight/overview/waiting';
import { bodyOf, until } from '../support/driver';
import { useIncident } from '../support/incident';
import { useEndpoint } from '../support/live';

const MINUTE = 60_000;
const NO_COMPLETION = { confirmed: 0, accepted: 0, failed: 0, unknown: 0 };

const t = useIncident();
const live = useEndpoint(t);

async function read(span = '7d') {
  return bodyOf(await t.operator.get(`/overview?span=${span}&destination=${t.slug}`));
}

function ended(traffic: string, count: number) {
  return until(async () => {
    const { total } = (await read())[traffic];
    expect(total.count).toBe(count);
    return total;
  });
}

/** Answers each event with its statuses in turn, and with the last of them from then on. */
function answer(statuses: Record<string, number[]>) {
  t.receiver.respond(({ body }) => {
    const own = statuses[JSON.parse(body.toString()).id];
    return { status: own.length > 1 ? own.shift()! : own[0] };
  });
}

async function confirm(id: string, outcome: string) {
  const confirmation = { destination: t.slug, event: live.reference(id), outcome };
  bodyOf(await t.nixie.admin.post('/confirmations', confirmation));
}

async function idsMatching(q: string) {
  return (await t.driver.list(q)).map(({ event }) => event.id);
}

async function ago(ms: number) {
  return new Date(Date.parse((await read()).to) - ms).toISOString();
}

// Whatever a test did, the counters must say what the stored deliveries themselves say.
afterEach(async () => {
  const [recount] = await t.nixie.ctx.db.execute(sql`
    select count(*)::int as count, (avg(attempt_count) filter (where attempt_count > 0))::float8 as mean,
      (count(*) filter (where attempt_count > 1))::int as retried,
      round(avg(ms))::int as "meanMs", max(ms)::int as "maxMs"
    from routings r join events e on e.key = r.event_key,
      lateral (select extract(epoch from ended_at - stored_at) * 1000 as ms) age
    where destination = ${t.slug} and ended_at is not null`);
  const { total, buckets } = (await read()).live;
  expect(total).toMatchObject({
    count: recount.count,
    attempts: { mean: recount.mean, retried: recount.retried },
    age: { meanMs: recount.meanMs, maxMs: recount.maxMs },
  });
  expect(buckets.reduce((sum, { count }) => sum + count, 0)).toBe(recount.count);
});

describe('the signals move separately', () => {
  test('nothing measured is null, and not 0', async () => {
    const overview = await read('1h');
    expect(overview.live.buckets).toHaveLength(60);
    expect(overview.waiting).toMatchObject({ count: 0, oldest: null });
    expect(overview.live.total).toMatchObject({
      age: { meanMs: null, maxMs: null, oldestWaitingMs: null },
      attempts: { mean: null, max: null },
    });
  });

  test('retries that succeed move attempts, and not exhaustion', async () => {
    answer({ a: [200], b: [503, 503, 200] });
    await Promise.all([live.send('a'), live.send('b')]);
    const total = await ended('live', 2);
    expect(total).toMatchObject({
      attempts: { mean: 2, max: 3, retried: 1 },
      exhaustion: { count: 0, stopped: 0 },
      completion: { ...NO_COMPLETION, accepted: 2 },
    });
    for (const span of SPAN_NAMES) expect((await read(span)).live.total.count).toBe(2);
  });

  test('only a used-up policy is exhaustion, and it is no matter of completion', async () => {
    await t.configure({ retry: { maxAttempts: 2 } });
    answer({ down: [503], busy: [503, 429], bad: [422] });
    await Promise.all(['down', 'busy', 'bad'].map((id) => live.send(id)));
    const total = await ended('live', 3);
    expect(total.exhaustion).toEqual({
      count: 2,
      byCategory: { downstream_unavailable: 1, rate_limited: 1 },
      stopped: 1,
    });
    expect(total.completion).toEqual(NO_COMPLETION);

    const terms = 'stop:max_attempts,max_elapsed category:rate_limited';
    expect(await idsMatching(`${terms} origin:live`)).toEqual(['busy']);
    expect(await idsMatching(`${terms} origin:replay`)).toEqual([]);
  });

  test('a receiver that accepts at once and then fails or is silent moves completion', async () => {
    await t.configure({ completion: 'callback' });
    const ids = ['done', 'broken', 'silent'];
    await Promise.all(ids.map((id) => live.send(id)));
    for (const id of ids) await live.stored(id, { state: 'unconfirmed' });
    expect(await read()).toMatchObject({
      waiting: { count: 3, unconfirmed: 3, retrying: 0 },
      live: { total: { completion: NO_COMPLETION } },
    });

    await confirm('done', 'processed');
    await confirm('done', 'processed');
    await confirm('broken', 'failed');
    await t.nixie.ctx.db.execute(
      sql`update deliveries set due_at = nixie_now() where destination = ${t.slug}`,
    );
    expect(await ended('live', 3)).toMatchObject({
      attempts: { mean: 1, retried: 0 },
      exhaustion: { count: 0, stopped: 0 },
      completion: { confirmed: 1, accepted: 0, failed: 1, unknown: 1 },
    });
  });

  test('a paused destination moves age although nothing ends, and the chart keeps it', async () => {
    bodyOf(await t.nixie.admin.post(`/destinations/${t.slug}/pause`));
    await live.send('stuck');
    await t.nixie.store.advanceClock(2 * MINUTE);
    await sampleWaiting(t.nixie.ctx);
    await t.nixie.store.advanceClock(2 * MINUTE);
    const { waiting, live: during } = await read('1h');
    expect(waiting).toMatchObject({ count: 1, oldest: { destination: t.slug, paused: true } });
    expect(during.total.count).toBe(0);
    expect(during.buckets.at(-1).age.oldestWaitingMs).toBeGreaterThanOrEqual(4 * MINUTE);

    bodyOf(await t.nixie.admin.post(`/destinations/${t.slug}/resume`));
    const total = await ended('live', 1);
    expect(total.age.meanMs).toBeGreaterThanOrEqual(4 * MINUTE);
    expect(total).toMatchObject({ attempts: { mean: 1 }, exhaustion: { count: 0 } });
    const later = await read('1h');
    const earlier = later.live.buckets.slice(0, -2).map(({ age }) => age.oldestWaitingMs);
    expect(later.waiting.oldest).toBeNull();
    expect(Math.max(...earlier)).toBeGreaterThanOrEqual(2 * MINUTE);
  });
});

describe('kinds of traffic stay apart', () => {
  test('a replay counts its own attempts, and leaves the live figures alone', async () => {
    await t.configure({ completion: 'response', retry: { maxAttempts: 3 } });
    answer({ e: [503, 503, 503, 503, 200] });
    await live.send('e');
    await ended('live', 1);
    await t.driver.replay();
    const overview = await read();
    expect(overview.live.total).toMatchObject({ attempts: { max: 3 }, exhaustion: { count: 1 } });
    expect(overview.replay.total).toMatchObject({
      count: 1,
      attempts: { max: 2 },
      exhaustion: { count: 0 },
      completion: { confirmed: 1 },
    });
    expect(overview.reported.total.count).toBe(0);
    expect(await idsMatching('resolution:confirmed')).toEqual(['e']);
  });

  test('reports count once each, by the sender’s own times and attempts', async () => {
    const [first, last] = [await ago(190 * MINUTE), await ago(180 * MINUTE)];
    const tried = t.driver.failure(
      'a',
      {},
      { attempts: 7, firstAttemptAt: first, lastAttemptAt: last },
    );
    const ancient = {
      firstAttemptAt: '1971-01-01T00:00:00Z',
      lastAttemptAt: '2001-01-01T00:00:00Z',
    };
    await t.driver.report(tried, tried, t.driver.failure('b', {}, { status: 422 }));
    await t.driver.report(tried, t.driver.failure('old', {}, ancient));

    const day = await read('24h');
    expect(day.reported.total).toMatchObject({
      count: 2,
      age: { maxMs: Date.parse(last) - Date.parse(first) },
      attempts: { mean: 4, max: 7, retried: 1 },
      exhaustion: { count: 1, byCategory: { downstream_unavailable: 1 }, stopped: 1 },
    });
    expect((await read('1h')).reported.total.count).toBe(1);
    const { at } = day.reported.buckets.find(({ exhaustion }) => exhaustion.count > 0);
    const end = new Date(Date.parse(at) + day.stepMs).toISOString();
    expect(await idsMatching(`-attempts:0,1 after:${at} before:${end}`)).toEqual(['a']);

    await t.driver.replay({ q: `destination:${t.slug} id:a` });
    expect((await read()).replay.total.age.meanMs).toBeGreaterThanOrEqual(190 * MINUTE);
  });
});

test('people see only their teams’ destinations, and a bad filter is an error', async () => {
  await t.driver.reportMany(1);
  bodyOf(await t.nixie.admin.post(`/destinations/${t.slug}/pause`));
  await live.send('e');
  await sampleWaiting(t.nixie.ctx);
  const outsider = await t.nixie.person('viewer', 'elsewhere');
  const nothing = { total: { count: 0, age: { oldestWaitingMs: null } } };
  expect(bodyOf(await outsider.get('/overview'))).toMatchObject({
    waiting: { count: 0, oldest: null },
    live: nothing,
    reported: nothing,
  });
  expect(bodyOf(await t.operator.get('/overview')).waiting.count).toBe(1);
  expect((await outsider.get(`/overview?destination=${t.slug}`)).status).toBe(403);
  expect((await t.operator.get('/overview?destination=missing')).status).toBe(404);
  expect((await t.operator.get('/overview?span=2h')).status).toBe(422);
  expect((await t.operator.get('/dead-letters?q=attempts:many')).status).toBe(422);
});

test('counters are dropped once no span shows them', async () => {
  await t.driver.reportMany(1);
  await t.nixie.store.advanceClock(180 * MINUTE);
  await pruneBuckets(t.nixie.ctx);
  const kept = await t.nixie.ctx.db.execute(
    sql`select span from ending_counts where destination = ${t.slug} order by 1`,
  );
  expect(kept.map(({ span }) => span)).toEqual(['24h', '7d']);
});
