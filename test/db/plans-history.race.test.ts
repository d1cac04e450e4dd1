import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { pruneExpired, ROWS_PER_STEP } from '@/server/services/operations/retention/prune';
import { startWorker } from '@/server/worker/start';
import { bodyOf, createDriver } from '../support/driver';
import { endpointFor, sendEvent } from '../support/ledger';
import { untilStored } from '../support/live';
import { startNixie, type Nixie } from '../support/nixie';
import { explainEverything, listHeavy } from '../support/plans';
import { startReceiver, type Receiver } from '../support/receiver';

const COPIES = 24_000;

let nixie: Nixie;
let receiver: Receiver;
let plans: Awaited<ReturnType<typeof explainEverything>>;

/** Copies the last row of a table, with these columns given in terms of the copy's number `n`. */
async function copyLast(table: string, order: string, changes: Record<string, string>) {
  const fields = Object.entries(changes).map(([name, value]) => `'${name}', ${value}`);
  await nixie.ctx.db.execute(
    sql.raw(`
      insert into ${table} overriding system value
      select copy.* from (select last from ${table} last order by ${order} desc limit 1) template,
        generate_series(1, ${COPIES}) n, jsonb_populate_record(last, jsonb_build_object(${fields})) copy`),
  );
}

// All that the statistics know is of the busy endpoint, and the quiet one's only event is the oldest.
beforeAll(async () => {
  [nixie, receiver] = await Promise.all([startNixie(), startReceiver()]);
  const { admin, ctx, url } = nixie;
  const worker = startWorker(ctx);
  for (const slug of ['quiet', 'busy']) {
    bodyOf(await admin.post('/teams', { slug, name: slug }));
    bodyOf(
      await admin.post('/destinations', { slug, team: slug, url: receiver.url, retentionDays: 30 }),
    );
    bodyOf(await admin.post('/endpoints', endpointFor(slug)));
    await sendEvent(url, slug, slug, { type: `${slug}.sent` });
    await untilStored(ctx.db, slug, slug, { resolution: 'accepted' });
    const driver = createDriver(admin, slug);
    await driver.replay({ ids: await driver.reportMany(1) });
  }
  await worker.stop();

  const key = '100 + n';
  const at = `now() - (${COPIES} - n) * interval '3 minutes'`;
  await copyLast('events', 'endpoint is not null desc, key', {
    key,
    id: `'e' || n`,
    webhook_id: `'w' || n`,
    stored_at: at,
  });
  await copyLast('routings', 'event_key', { event_key: key, ended_at: at });
  await copyLast('requests', 'id', { id: key, event_key: key });
  await copyLast('attempts', 'id', { id: key, event_key: key });
  await copyLast('audit_records', 'seq', { seq: '(last).seq + n', actor_email: `'a@example.com'` });
  await ctx.db.execute(sql`analyze`);
  plans = await explainEverything(nixie);
});
afterAll(async () => {
  await plans.close();
  await Promise.all([nixie.close(), receiver.close()]);
});

test.each([
  '/endpoints',
  '/endpoints/to-quiet',
  '/events',
  '/events?endpoint=to-quiet',
  '/events?endpoint=to-busy',
  '/events?destination=quiet',
  '/events?destination=busy',
  '/events?type=quiet.sent',
  '/events?id=e7',
  '/events?state=retrying',
  '/events?state=dead_letter',
  '/events/107',
  '/destinations/quiet',
  '/overview',
  '/me',
  '/audit',
  '/audit?destination=quiet',
  '/audit?action=destination.created',
  '/audit?actor=nobody@example.com',
  '/audit?batchId=1',
  '/audit?deadLetterId=1',
  '/audit?eventId=e0',
  '/search?text=e7',
  '/dead-letters/1',
  '/batches/1',
])('GET %s reads a small part of a long history', async (path) => {
  const statements = await plans.watch(async () => bodyOf(await nixie.admin.get(path)));
  expect(listHeavy(statements)).toEqual([]);
});

test.each([
  ['quiet', 1],
  ['busy', 50],
  ['elsewhere', 0],
])('the team %s lists its events without reading the others’', async (team, count) => {
  const viewer = await nixie.person('viewer', team);
  const statements = await plans.watch(async () => {
    expect(bodyOf(await viewer.get('/events?limit=50')).items).toHaveLength(count);
  });
  expect(listHeavy(statements)).toEqual([]);
});

test('a repair is looked for without reading the destination’s other records', async () => {
  const driver = createDriver(nixie.admin, 'busy');
  const dated = { status: 401, lastAttemptAt: '2020-01-01T00:00:00Z' };
  await driver.report(driver.failure('refused', {}, dated));
  expect(listHeavy(await plans.watch(() => driver.groups()))).toEqual([]);
});

test('a step of pruning reads little more than it prunes', async () => {
  const statements = await plans.watch(() => pruneExpired(nixie.ctx));
  expect(listHeavy(statements)).toEqual([]);
  const pruned = await nixie.ctx.db.execute(sql`select from events where body_gone is not null`);
  expect(pruned).toHaveLength(ROWS_PER_STEP);
});

test('one destination’s backlog is not read for another’s events, nor to send its own first', async () => {
  const { admin, ctx, url } = nixie;
  bodyOf(await admin.patch('/destinations/busy', { maxRatePerSecond: 20 }));
  // A new bound has the backlog counted again.
  bodyOf(await admin.patch('/endpoints/to-quiet', { maxWaiting: 5000 }));
  await ctx.db.execute(sql`
    with waiting as (
      update routings set ended_at = null, resolution = null
      where destination = 'busy' and body_gone is null returning event_key)
    insert into deliveries (destination, event_key, state) select 'busy', event_key, 'ready' from waiting`);
  await ctx.db.execute(sql`analyze deliveries, routings`);

  const statements = await plans.watch(async () => {
    const worker = startWorker(ctx);
    onTestFinished(worker.stop);
    await receiver.waitFor(receiver.requests.length + 5);
    await sendEvent(url, 'quiet', 'late');
    await untilStored(ctx.db, 'quiet', 'late', { resolution: 'accepted' });
    await worker.stop();
    bodyOf(await admin.get('/overview?destination=quiet'));
    bodyOf(await admin.get('/destinations/quiet'));
    bodyOf(await admin.get('/events?destination=quiet&state=waiting'));
    bodyOf(await admin.get('/events?state=retrying'));
  });
  expect(listHeavy(statements)).toEqual([]);
});
