import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { COMMON_VALUE, customerOf, eventIdOf, orderOf, seedDeadLetters } from '@/bench/seed';
import { FED_PER_STEP } from '@/server/services/batches/jobs/feed';
import { findRuledDestinations, stepRules } from '@/server/services/batches/rules/run';
import { loadUserActor } from '@/server/services/identity/people/load-actor';
import { pruneCounters } from '@/server/services/insight/groups/prune-counters';
import { readMetrics } from '@/server/services/insight/metrics/read';
import { noteConditions } from '@/server/services/operations/alerts/watch';
import { pruneExpired, ROWS_PER_STEP } from '@/server/services/operations/retention/prune';
import { expireUnconfirmed } from '@/server/services/sending/confirmations/expire';
import { startWorker } from '@/server/worker/start';
import { bodyOf, createDriver, until, type Driver } from '../support/driver';
import { endpointFor, sendEvent } from '../support/ledger';
import { untilStored } from '../support/live';
import { startNixie, type Nixie } from '../support/nixie';
import { explainEverything, listHeavy } from '../support/plans';
import { startReceiver, type Receiver } from '../support/receiver';

const ITEMS = 24_000;
const COUNTERS = ['group_counts', 'type_counts'];
const DAY_MS = 86_400_000;

let nixie: Nixie;
let receiver: Receiver;
let driver: Driver;
let plans: Awaited<ReturnType<typeof explainEverything>>;
let held: { id: string };

const read = async (path: string, who = nixie.admin) => bodyOf(await who.get(path));

// The newer half is held, so that the open items are all behind it in list order.
beforeAll(async () => {
  [nixie, receiver] = await Promise.all([startNixie(), startReceiver()]);
  const settings = { maxRatePerSecond: 500, responseTimeMs: DAY_MS, retentionDays: 30 };
  bodyOf(
    await nixie.admin.post('/destinations', { slug: 'billing', url: receiver.url, ...settings }),
  );
  await seedDeadLetters(nixie.ctx.db, { destination: 'billing', total: ITEMS });
  driver = createDriver(nixie.admin, 'billing');
  held = await driver.submit('replay', { q: 'after:14d', pace: { canary: 2 } });
  plans = await explainEverything(nixie);
});
afterAll(async () => {
  await plans.close();
  await Promise.all([nixie.close(), receiver.close()]);
});

describe('reads a small part of the store', () => {
  const deep = Buffer.from(JSON.stringify([new Date(Date.now() - 20 * DAY_MS), 0]));

  test.each([
    '/dead-letters',
    '/dead-letters?sort=oldest',
    `/dead-letters?cursor=${deep.toString('base64url')}`,
    '/dead-letters?q=state:open',
    '/dead-letters?q=-state:held',
    '/dead-letters?q=state:resolved,discarded',
    '/dead-letters?q=group:1 state:open',
    '/groups/summary',
    '/dead-letters?q=category:expired',
    '/dead-letters?q=type:never.sent',
    '/dead-letters?q=before:20d',
    `/dead-letters?q=id:${eventIdOf(7)}`,
    `/dead-letters?q=${orderOf(7)}`,
    `/dead-letters?q=${orderOf(7).slice(0, 10)}`,
    `/dead-letters?q=${COMMON_VALUE}`,
    `/dead-letters?q=body.order:${orderOf(7)}`,
    `/dead-letters?q=body.shipping:${COMMON_VALUE}`,
    `/dead-letters?q=body.currency:${COMMON_VALUE}`,
    `/dead-letters?q=-body.shipping:economy has:body.customer`,
    '/dead-letters?q=has:body.never',
    '/dead-letters?q=-has:body.never',
    '/dead-letters?q=state:open neverwritten',
    '/dead-letters?q=type:order.*',
    '/dead-letters?q=type:never.*',
    '/dead-letters?q=is:corrected',
    '/dead-letters/summary?q=group:1 state:open is:corrected',
    '/dead-letters/fields',
    '/dead-letters/fields?q=group:1 status:404',
    `/dead-letters/summary?q=body.customer.id:${customerOf(7)}`,
    '/dead-letters?q=batch:1 outcome:failed',
    '/dead-letters/summary',
    '/dead-letters/summary?q=state:open category:authentication',
    `/dead-letters/summary?q=${customerOf(7)}`,
    `/dead-letters/summary?q=${COMMON_VALUE}&afterId=${ITEMS - 5}`,
    '/dead-letters/7',
    `/search?text=${eventIdOf(7)}`,
    `/search?text=${orderOf(7)}`,
    `/search?text=${COMMON_VALUE}`,
    '/search?text=7',
    '/search?text=-neverwritten',
    '/destinations',
    '/overview',
    '/batches/1',
    '/batches/1/items',
    '/batches/1/items?outcome=failed',
  ])('GET %s', async (path) => {
    expect(listHeavy(await plans.watch(() => read(path)))).toEqual([]);
  });

  test('for a team that owns none of it', async () => {
    const viewer = await nixie.person('viewer', 'elsewhere');
    const paths = ['/dead-letters', '/dead-letters/summary?q=source:shop', '/groups'];
    const statements = await plans.watch(() =>
      Promise.all(paths.map((path) => read(path, viewer))),
    );
    expect(listHeavy(statements)).toEqual([]);
  });

  test('for metrics, and for overdue alerts', async () => {
    const { ctx, admin } = nixie;
    const statements = await plans.watch(async () => {
      await readMetrics(ctx, (await loadUserActor(ctx.db, admin.id))!);
      await ctx.db.transaction(noteConditions);
    });
    expect(listHeavy(statements)).toEqual([]);
  });
});

test('groups read no items but those of one hour, and only the hours of their trend', async () => {
  const statements = await plans.watch(() => read('/groups'));
  expect(listHeavy(statements, ['group_counts'])).toEqual([]);
  const hours = statements.reduce((sum, { rows }) => sum + (rows.group_counts ?? 0), 0);
  const [{ stored }] = await nixie.ctx.db.execute(sql`select count(*) as stored from group_counts`);
  expect(hours).toBeLessThan(Number(stored) / 2);
  expect(listHeavy(await plans.watch(() => read('/groups?splitBy=type')), COUNTERS)).toEqual([]);
});

test('a search does not ask the index for a word that every item has', async () => {
  const statements = await plans.watch(() => read(`/dead-letters?q=${orderOf(7)}`));
  const asked = statements.flatMap(({ conditions }) => conditions).join();
  expect(asked).toContain(orderOf(7).slice('ord_'.length));
  expect(asked).not.toContain('ord');
});

test('a replay’s claims and results, and every other loop, read a small part of the store', async () => {
  const statements = await plans.watch(async () => {
    const worker = startWorker(nixie.ctx);
    onTestFinished(worker.stop);
    await until(() => expect(receiver.requests.length).toBeGreaterThan(200));
    await until(async () => {
      const [job] = await nixie.ctx.db.execute(sql`select done from batch_jobs`);
      expect(job.done).toBeGreaterThan(FED_PER_STEP);
    });
    await driver.command(held, 'pause', { reason: 'A sample reason' });
    await worker.stop();
  });
  // Pruning the counters reads them all, every ten minutes.
  const isFeed = ({ text }) => /order by (batch_id, wave|i\.wave)/.test(text);
  expect(
    listHeavy(
      statements.filter((one) => !isFeed(one)),
      COUNTERS,
    ),
  ).toEqual([]);
  // Feeding reads the items that it feeds, and no others.
  const fed = statements.filter(isFeed).flatMap(({ rows }) => Object.values(rows));
  expect(Math.max(...fed)).toBe(FED_PER_STEP);

  const { counts, throughput } = await driver.batch(held.id);
  expect(counts.accepted).toBe(receiver.requests.length);
  expect(throughput.reduce((sum, { sent }) => sum + sent, 0)).toBe(counts.accepted);
});

describe('new work is stored and sent without a walk through a paused batch', () => {
  beforeAll(async () => {
    bodyOf(await nixie.admin.patch('/destinations/billing', { maxRatePerSecond: null }));
    bodyOf(await nixie.admin.post('/endpoints', endpointFor('billing')));
  });

  // The statistics then know of one batch, one state and one key, so every row seems to match.
  test.each(['ready', 'blocked', 'retrying', 'unconfirmed'])(
    'whose deliveries are all %s',
    async (state) => {
      const { db } = nixie.ctx;
      await db.execute(sql`
      update deliveries set state = ${state}, ordering_key = 'one',
        probe_at = case ${state} when 'unconfirmed' then now() end,
        due_at = case ${state} when 'retrying' then now() when 'unconfirmed' then now() + interval '1 day' end`);
      await db.execute(sql`analyze deliveries`);
      const reports = Array.from({ length: 100 }, (_, n) =>
        driver.failure(`${state}${n}`, { source: 'till', orderingKey: `${state}${n % 50}` }),
      );
      // These two keys end the long way: one with a success at the second try, and one refused.
      const failures = new Map([
        [`${state}0`, 503],
        [`${state}1`, 422],
      ]);
      receiver.respond(({ body }) => {
        const { id } = JSON.parse(body.toString());
        const status = failures.get(id) ?? 200;
        failures.delete(id);
        return { status };
      });

      const statements = await plans.watch(async () => {
        const worker = startWorker(nixie.ctx);
        onTestFinished(worker.stop);
        expect((await sendEvent(nixie.url, 'billing', state)).status).toBe(202);
        await untilStored(db, 'billing', state, { resolution: 'accepted' });
        const { counts } = await driver.replay({ ids: await driver.report(...reports) });
        expect(counts).toMatchObject({ accepted: 98, failed: 1, skipped: 1 });
        await worker.stop();
      });
      expect(failures.size).toBe(0);
      expect(listHeavy(statements, COUNTERS)).toEqual([]);
    },
  );
});

test('a rule looks at each item once, in small steps, and then reads next to nothing', async () => {
  const { ctx, admin } = nixie;
  const terms = { destination: 'billing', action: 'replay', reason: 'A sample reason' };
  const rules = { never: 'status:418', few: `${orderOf(7)} -status:418` };
  for (const [slug, q] of Object.entries(rules))
    bodyOf(await admin.post('/rules', { slug, q, ...terms }));
  const catchingUp = await plans.watch(async () => {
    while (await stepRules(ctx, 'billing'));
  });
  expect(listHeavy(catchingUp)).toEqual([]);

  const idle = await plans.watch(async () => expect(await findRuledDestinations(ctx)).toEqual([]));
  expect(idle.reduce((sum, { rows }) => sum + (rows.dead_letters ?? 0), 0)).toBe(0);
  await driver.report(driver.failure('teapot', {}, { status: 418 }));
  const reads = await plans.watch(async () => {
    expect(await findRuledDestinations(ctx)).toEqual(['billing']);
    await stepRules(ctx, 'billing');
    expect((await read('/rules/never')).next.count).toBe(1);
    for (const path of ['/rules', '/groups', '/overview', '/batches?rule=never']) await read(path);
  });
  expect(listHeavy(reads, COUNTERS)).toEqual([]);
  for (const slug of Object.keys(rules)) await admin.delete(`/rules/${slug}`);
});

test('a new batch is previewed and submitted without comparing each item with every key', async () => {
  const settings = { slug: 'orders', url: receiver.url };
  bodyOf(await nixie.admin.post('/destinations', settings));
  const orders = createDriver(nixie.admin, 'orders');
  const reportsOf = (source: string) =>
    Array.from({ length: 100 }, (_, n) =>
      orders.failure(`e${n}`, { source, orderingKey: `k${n}` }),
    );
  await orders.submit('replay', { ids: await orders.report(...reportsOf('first')) });
  await nixie.ctx.db.execute(sql`analyze batch_items`);
  const ids = await orders.report(...reportsOf('second'));

  let batch;
  const statements = await plans.watch(
    async () => (batch = await orders.submit('replay', { ids })),
  );
  expect(batch.counts.skipped).toBe(100);
  expect(listHeavy(statements)).toEqual([]);
});

test('statistics that know of no open item do not lead to a scan of the open ones', async () => {
  const { db } = nixie.ctx;
  // As a new incident finds them, in a store whose earlier items were all resolved.
  await db.execute(sql`
    update pg_statistic set stadistinct = 1, stakind1 = 1, stanumbers1 = '{1}', stakind2 = 0,
      stavalues1 = array_in('{resolved}', 'text'::regtype, -1)
    where starelid = 'dead_letters'::regclass and staattnum = (
      select attnum from pg_attribute where attrelid = starelid and attname = 'state')`);
  const statements = await plans.watch(async () => {
    for (const path of ['/groups', '/groups/9', '/dead-letters?q=group:9 state:open'])
      await read(path);
    await db.transaction(noteConditions);
  });
  expect(listHeavy(statements, COUNTERS)).toEqual([]);
});

describe('the short cuts change no answer', () => {
  const hasToken = (token: string) =>
    `id in (select dead_letter_id from search_tokens where tokens @@ '${token}')`;

  test.each([
    ['', 'true'],
    ['-state:held category:authentication', `state <> 'held' and category = 'authentication'`],
    ['type:refund.issued status:404', `event_type = 'refund.issued' and status = 404`],
    ['type:order.* -type:order.s*', `event_type = 'order.created'`],
    [
      'body.shipping:economy -body.customer.city:Lyon',
      `${hasToken('peconomy')} and not ${hasToken('plyon')}`,
    ],
    ['economy -lyon', `${hasToken('peconomy')} and not ${hasToken('plyon')}`],
    [customerOf(7), hasToken(`p${customerOf(7).slice('cus_'.length)}`)],
    ['batch:1 outcome:accepted', `state = 'resolved' and id <= ${ITEMS}`],
    // Its matches are beyond the longest walk.
    ['-batch:1 source:shop', `source = 'shop' and state = 'open'`],
  ])('two pages of %j', async (q, condition) => {
    const expected = await nixie.ctx.db.execute(
      sql.raw(
        `select id from dead_letters where ${condition} order by last_attempt_at desc, id desc limit 40`,
      ),
    );
    const first = await read(`/dead-letters?limit=20&q=${q}`);
    const second = await read(`/dead-letters?limit=20&q=${q}&cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(
      expected.map(({ id }) => id),
    );
  });

  test.each(['', '&splitBy=type'])(
    'groups%s are as their items say, once pruned',
    async (split) => {
      await pruneCounters(nixie.ctx);
      // A clock that stands still, so that no item turns overdue between the two reads.
      await nixie.ctx.db.execute(
        sql.raw(`create or replace function nixie_now() returns timestamptz
      language sql volatile as $$ select timestamptz '${new Date().toISOString()}' $$`),
      );
      const list = async (q: string) =>
        (await read(`/groups?limit=500${split}&q=destination:billing ${q}`)).items;
      expect(await list('')).toEqual(await list('source:shop,till'));
    },
  );
});

test('a step of pruning reads little more than it prunes', async () => {
  const { db } = nixie.ctx;
  await db.execute(sql`
    update dead_letters set state = 'discarded', closed_at = now() - interval '40 days' where state = 'open'`);
  await db.execute(sql`analyze dead_letters`);
  expect(listHeavy(await plans.watch(() => pruneExpired(nixie.ctx)))).toEqual([]);
  const pruned = await db.execute(sql`select from dead_letters where pruned_at is not null`);
  expect(pruned).toHaveLength(ROWS_PER_STEP);
});

test('a backlog of missed deadlines does not hold up another destination’s', async () => {
  const { db } = nixie.ctx;
  await db.execute(sql`
    update deliveries set state = 'unconfirmed', claim_token = null,
      due_at = now() - case destination when 'billing' then interval '2 days' else interval '1 day' end`);
  const waitingAt = async () =>
    (await db.execute(sql`select distinct destination from deliveries order by 1`)).map(
      ({ destination }) => destination,
    );
  expect(await waitingAt()).toEqual(['billing', 'orders']);
  await expireUnconfirmed(nixie.ctx);
  expect(await waitingAt()).toEqual(['billing']);
});
