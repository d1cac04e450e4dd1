import { sql } from 'drizzle-orm';
import { expect, onTestFinished, test } from 'vitest';
import { lockDestinations } from '@/server/services/destinations/lock';
import { findByReference } from '@/server/services/lifecycle/items/reference';
import { dead, openSession } from '../support/collecting';
import { bodyOf, createDriver } from '../support/driver';
import { startNixie } from '../support/nixie';

const PAGE_SIZE = 40;

test('a store that was measured empty does not read every item for each one collected', async () => {
  const nixie = await startNixie();
  onTestFinished(() => nixie.close());
  const { db } = nixie.ctx;
  const settings = { slug: 'shop', kind: 'rabbitmq', url: 'amqp://broker.invalid', queue: 'dead' };
  bodyOf(await nixie.admin.post('/collectors', settings));
  const statements = [
    'create table scans (moment text, count bigint)',
    `create function note_scans() returns trigger language plpgsql as $$ begin
      insert into scans values (tg_when, pg_stat_get_xact_numscans('dead_letters'::regclass));
      return null;
    end $$`,
    'create trigger a before insert on collected_from execute function note_scans()',
    'create trigger z after insert on collected_from execute function note_scans()',
    'analyze dead_letters',
  ];
  for (const statement of statements) await db.execute(sql.raw(statement));

  const messages = Array.from({ length: PAGE_SIZE }, () => dead());
  await (await openSession(nixie, 'shop', messages)).pass();
  const [before, after] = await db.execute<{ count: number }>(
    sql`select count::int from scans order by moment desc`,
  );
  expect(after.count - before.count).toBe(0);
});

test('a destination that is new since the store was measured is not read whole for each report', async () => {
  const nixie = await startNixie();
  onTestFinished(() => nixie.close());
  const { db } = nixie.ctx;
  const ids = Array.from({ length: 500 }, (_, n) => `evt_${n}`.padEnd(60, 'x'));
  for (const slug of ['old', 'new']) {
    await db.execute(sql`analyze dead_letters`);
    const driver = createDriver(nixie.admin, slug);
    await driver.report(...ids.map((id) => driver.failure(id)));
  }

  await db.transaction(async (tx) => {
    const countRead = () =>
      tx.execute(
        sql`select pg_stat_get_xact_tuples_returned('dead_letters_by_destination'::regclass)::int`,
      );
    const [locked] = await lockDestinations(tx, ['new']);
    const before = await countRead();
    const found = await findByReference(
      locked,
      ids.map((id) => ({ source: 'shop', id })),
    );
    expect(found.size).toBe(ids.length);
    expect([...(await countRead())]).toEqual([...before]);
  });
});
