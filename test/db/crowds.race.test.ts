import { eq, sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { destinations } from '@/db/schema';
import { lockDestination } from '@/server/services/destinations/lock';
import { bodyOf, createDriver, until } from '../support/driver';
import { gate, useIncident } from '../support/incident';

const t = useIncident({ worker: false });

/** Holds the destination's lock, with a change of its settings not yet committed. Gives what lets it go. */
async function holdLock(change?: Partial<typeof destinations.$inferInsert>) {
  const [held, released] = [gate(), gate()];
  const holder = t.nixie.ctx.db.transaction(async (tx) => {
    await lockDestination(tx, t.slug);
    if (change) await tx.update(destinations).set(change).where(eq(destinations.slug, t.slug));
    held.open();
    await released.opened;
  });
  await held.opened;
  return () => {
    released.open();
    return holder;
  };
}

async function countWaiting() {
  const waiting = sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  return (await t.nixie.ctx.db.execute(waiting)).length;
}

test('a crowd that waits for one destination’s lock takes one connection, and holds up no other', async () => {
  const { admin, url } = t.nixie;
  const ids = await t.driver.reportMany(15);
  const release = await holdLock();
  const crowd = ids.flatMap((id, n) => [
    admin.post('/confirmations', {
      destination: t.slug,
      event: { source: 'shop', id: `e${n}` },
      outcome: 'failed',
    }),
    admin.post(`/dead-letters/${id}/revisions`, { baseRevision: 0, reason: 'r', body: 'new' }),
  ]);
  await until(async () => expect(await countWaiting()).toBeGreaterThan(0));

  await createDriver(admin, 'another').reportMany(1);
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  expect(await countWaiting()).toBe(1);
  await release();
  (await Promise.all(crowd)).forEach(bodyOf);
});

test('a report that waits while a mask is added is grouped and indexed under that mask', async () => {
  const { driver } = t;
  const release = await holdLock({ maskPaths: ['/name'] });
  const body = { name: 'Marigold', city: 'Utrecht' };
  const reporting = driver.report(driver.failure('e0', { body }, { message: 'Refused Marigold' }));
  await until(async () => expect(await countWaiting()).toBe(1));
  await release();
  await reporting;

  expect(await driver.list('Utrecht')).toHaveLength(1);
  expect(await driver.list('Marigold')).toEqual([]);
  expect(JSON.stringify(await driver.groups())).not.toContain('Marigold');
});
