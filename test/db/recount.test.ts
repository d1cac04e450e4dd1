import { sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { recount } from '@/chaos/recount';
import type { Query } from '@/chaos/store';
import { claimDeliveries } from '@/server/services/sending/deliveries/claim';
import { settleDeliveries } from '@/server/services/sending/deliveries/settle';
import { answered } from '../support/claims';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });

test('the fault run’s recount agrees with the counters about each way that a cancelled replay ends', async () => {
  const { ctx, store } = t.nixie;
  await t.driver.reportMany(4);
  const batch = await t.driver.submit('replay');
  const [accepted, refused, retrying, onTheWire] = (await claimDeliveries(ctx, t.slug)).claims;
  const early = [answered(accepted), answered(refused, 422), answered(retrying, 503)];
  await settleDeliveries(ctx, t.slug, early);
  await store.advanceClock(10);
  await t.driver.command(batch, 'cancel');
  await settleDeliveries(ctx, t.slug, [answered(onTheWire, 503)]);

  expect((await t.driver.batch(batch.id)).counts).toMatchObject({ accepted: 1, failed: 3 });
  const query = ((text) => ctx.db.execute(sql.raw(text))) as Query;
  expect(await recount(query)).toEqual([]);
});
