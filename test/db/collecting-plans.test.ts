import { sql } from 'drizzle-orm';
import { expect, onTestFinished, test } from 'vitest';
import { dead, openSession } from '../support/collecting';
import { bodyOf } from '../support/driver';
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
