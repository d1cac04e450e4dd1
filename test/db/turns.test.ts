import { inArray, sql, TransactionRollbackError } from 'drizzle-orm';
import { describe, expect, test } from 'vitest';
import { deliveries } from '@/db/schema';
import { claimDeliveries } from '@/server/services/deliveries/claim';
import { endPlainSuccesses } from '@/server/services/deliveries/plain-success';
import { repeatTurn } from '@/server/services/deliveries/repeat-turn';
import {
  settleClaimed,
  settleDeliveries,
  settleUnderLock,
} from '@/server/services/deliveries/settle';
import { lockDestination } from '@/server/services/destinations/lock';
import { bodyOf } from '../support/desk';
import { answered, startCruising, succeeded } from '../support/claims';
import { useIncident } from '../support/incident';
import { useEndpoint } from '../support/live';

const t = useIncident({ worker: false });
const live = useEndpoint(t);
const claim = async () => (await claimDeliveries(t.nixie.ctx, t.slug)).claims;

describe('the short way to end successes leaves the store as the long way does', () => {
  /** Every table's rows, less what a sequence gave, since a rollback does not take that back. */
  async function readStore(tx) {
    const tables = await tx.execute(
      sql`select tablename as name from pg_tables where schemaname = current_schema()`,
    );
    const store = [];
    for (const { name } of tables) {
      const rows = await tx.execute(sql`
        select (to_jsonb(stored) - ${name === 'attempts' ? 'id' : ''}::text)::text as row
        from ${sql.identifier(name)} stored`);
      store.push(...rows.map(({ row }) => `${name}: ${row}`));
    }
    return store;
  }

  /** Does some work with the clock stopped, and undoes it. */
  async function tryOut(at: Date, work) {
    let seen;
    const undone = t.nixie.ctx.db.transaction(async (tx) => {
      await tx.execute(
        sql.raw(`create or replace function nixie_now() returns timestamptz
          language sql volatile as $$ select timestamptz '${at.toISOString()}' $$`),
      );
      const result = await work(await lockDestination(tx, t.slug));
      seen = { result, store: await readStore(tx) };
      tx.rollback();
    });
    await expect(undone).rejects.toThrow(TransactionRollbackError);
    return seen;
  }

  /** `plain` is how many of the results the short way must take. */
  async function compare(sent, { plain }) {
    const { ctx } = t.nixie;
    const [{ now }] = await ctx.db.execute(sql`select nixie_now() as now`);
    const at = new Date(String(now));
    const long = await tryOut(at, async (locked) => {
      const ids = sent.map(({ id }) => id);
      const rows = await locked.tx.select().from(deliveries).where(inArray(deliveries.id, ids));
      const results = sent.map(({ id, result }) => ({
        delivery: rows.find((row) => row.id === id),
        result,
      }));
      await settleUnderLock(ctx, locked, results);
    });
    const short = await tryOut(at, (locked) => settleClaimed(ctx, locked, sent));
    const left = await tryOut(at, (locked) => endPlainSuccesses(locked, sent));
    const onlyIn = ({ store }, other) => store.filter((row) => !other.store.includes(row));
    expect(onlyIn(short, long)).toEqual(onlyIn(long, short));
    expect(short.store).toHaveLength(long.store.length);
    expect(sent.length - left.result.length).toBe(plain);
  }

  test.each([
    ['handoff', 200],
    ['response', 200],
    ['response', 202],
  ])('for a replay with completion %s and status %i', async (completion, status) => {
    await t.configure({ completion, concurrency: 3 });
    await t.desk.reportMany(5);
    await t.desk.submit('replay');
    const sent = (await claim()).map((each) => answered(each, status));
    sent[0].result.excerpt = 'Thanks, "{a,b}" \\ NULL';
    await compare(sent, { plain: 3 });
  });

  test.each([
    [null, 1],
    [60_000, 0],
  ])('for a status that means already processed, with a wait of %s', async (waitMs, plain) => {
    await t.configure({ statusMap: { 409: 'already_processed' } });
    await t.desk.reportMany(1);
    await t.desk.submit('replay');
    const sent = (await claim()).map((each) => answered(each, 409, waitMs));
    await compare(sent, { plain });
  });

  test('for a corrected item, whose batch it finishes', async () => {
    const [id] = await t.desk.reportMany(1);
    const correction = { baseRevision: 0, reason: 'A sample reason', body: '{"id":"new"}' };
    bodyOf(await t.operator.post(`/dead-letters/${id}/revisions`, correction));
    await t.desk.submit('replay');
    await compare((await claim()).map(succeeded), { plain: 1 });
  });

  test('for a canary', async () => {
    await t.desk.reportMany(5);
    await t.desk.submit('replay', { pace: { canary: 2, ramp: true } });
    await t.nixie.store.advanceClock(1000);
    const sent = (await claim()).map(succeeded);
    await t.nixie.store.advanceClock(1000);
    await compare([...sent, ...(await claim()).map(succeeded)], { plain: 2 });
  });

  test('for events with ordering keys', async () => {
    const keys = ['a', 'a', 'a', 'b', 'b', 'c', undefined];
    await t.desk.report(...keys.map((orderingKey, n) => t.desk.failure(`e${n}`, { orderingKey })));
    await t.desk.submit('replay');
    await compare((await claim()).map(succeeded), { plain: 4 });
  });

  test('for live deliveries beside two batches', async () => {
    await t.desk.submit('replay', { ids: await t.desk.reportMany(2, 'first') });
    await t.desk.submit('replay', { ids: await t.desk.reportMany(2, 'second') });
    await live.send('live1');
    await live.send('live2');
    await compare((await claim()).map(succeeded), { plain: 6 });
  });

  test('for a live delivery that was reported as a dead letter too', async () => {
    await t.desk.report(t.desk.failure('twin', live.reference('twin')));
    await live.send('twin');
    await live.send('other');
    await compare((await claim()).map(succeeded), { plain: 1 });
  });

  test('for a replay of an event that an endpoint has received since', async () => {
    await t.desk.report(t.desk.failure('twin', live.reference('twin')), t.desk.failure('other'));
    await t.desk.submit('replay');
    await live.send('twin');
    await compare((await claim()).map(succeeded), { plain: 1 });
  });

  test('for a send that a report overtook, and for a second try', async () => {
    await t.desk.reportMany(3);
    await t.desk.submit('replay');
    const [failed, ...others] = await claim();
    await settleDeliveries(t.nixie.ctx, t.slug, [answered(failed, 503)]);
    await t.desk.report(t.desk.failure(others[0].outgoing.event.id, {}, { status: 500 }));
    await t.nixie.store.advanceClock(1000);
    // A batch's brake sees the plain one first, wherever it stands.
    await compare([...others.toReversed(), ...(await claim())].map(succeeded), { plain: 1 });
  });
});

describe('a repeated turn', () => {
  const repeat = ({ repeatable }, claims) =>
    repeatTurn(t.nixie.ctx, repeatable, claims.map(succeeded));

  test('ends its successes, and claims only the places that they free', async () => {
    const cruising = await startCruising(t);
    const before = (await t.desk.batch(cruising.batch.id)).counts;
    const next = await repeat(cruising, cruising.claims.slice(0, 3));
    expect(next).toHaveLength(3);
    expect(next[0].id).toBeGreaterThan(cruising.claims.at(-1).id);
    expect(next[0].token).not.toBe(cruising.claims[0].token);
    expect((await t.desk.batch(cruising.batch.id)).counts.accepted).toBe(before.accepted + 3);
    expect(await claim()).toEqual([]);
  });

  test.each([
    ['the batch is paused', ({ batch }) => t.desk.command(batch, 'pause')],
    ['the batch is cancelled', ({ batch }) => t.desk.command(batch, 'cancel')],
    [
      'the batch is given a rate',
      ({ batch }) => t.operator.patch(`/batches/${batch.id}`, { pace: { ratePerSecond: 1 } }),
    ],
    ['the destination is paused', () => t.nixie.admin.post(`/destinations/${t.slug}/pause`)],
    ['the destination is given a cap', () => t.configure({ maxRatePerSecond: 1 })],
    ['the destination has a new header', () => t.configure({ headers: { 'x-key': 'sample' } })],
    ['a webhook waits', () => live.send('live')],
    [
      'another batch runs',
      async () => t.desk.submit('replay', { ids: await t.desk.reportMany(1, 'other') }),
    ],
    [
      'another process was asked to wait',
      ({ claims }) => settleDeliveries(t.nixie.ctx, t.slug, [answered(claims[1], 429, 60_000)]),
    ],
    [
      'another process saw a failure',
      ({ claims }) => settleDeliveries(t.nixie.ctx, t.slug, [answered(claims[1], 400)]),
    ],
  ])('claims nothing once %s', async (_, change) => {
    const cruising = await startCruising(t);
    await change(cruising);
    expect(await repeat(cruising, cruising.claims.slice(0, 1))).toEqual([]);
  });

  test('claims nothing with a failure among its results, or one whose claim was lost', async () => {
    const { repeatable, claims } = await startCruising(t);
    const [first, second] = claims;
    const stale = answered({ ...second, token: crypto.randomUUID() });
    for (const other of [answered(second, 503), stale])
      expect(await repeatTurn(t.nixie.ctx, repeatable, [answered(first), other])).toEqual([]);
  });

  test('leaves the last result of a paused batch to a turn that can finish it', async () => {
    const paused = await t.desk.submit('replay', { ids: await t.desk.reportMany(1, 'paused') });
    const last = (await claim()).map(succeeded);
    await t.desk.command(paused, 'pause');
    const { repeatable } = await startCruising(t);
    expect(await repeatTurn(t.nixie.ctx, repeatable, last)).toEqual([]);
    await claimDeliveries(t.nixie.ctx, t.slug, last);
    expect((await t.desk.batch(paused.id)).status).toBe('finished');
  });

  test('leaves the end of its own batch to such a turn', async () => {
    const cruising = await startCruising(t);
    let { claims } = cruising;
    for (let next = claims; next.length > 0; next = await repeat(cruising, claims)) claims = next;
    await claimDeliveries(t.nixie.ctx, t.slug, claims.map(succeeded));
    const { status, counts, total } = await t.desk.batch(cruising.batch.id);
    expect([status, counts.accepted]).toEqual(['finished', total]);
  });
});
