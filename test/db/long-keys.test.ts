import { expect, test } from 'vitest';
import { FED_PER_STEP } from '@/server/services/batches/jobs/feed';
import { claimDeliveries } from '@/server/services/sending/deliveries/claim';
import { answered } from '../support/claims';
import { useIncident } from '../support/incident';
import { stepBatches } from '../support/steps';

const t = useIncident({ worker: false });

const reportInOrder = (count: number) =>
  t.driver.report(
    ...Array.from({ length: count }, (_, n) =>
      t.driver.failure(`e${n}`, { orderingKey: 'one', time: new Date(1e12 + n).toISOString() }),
    ),
  );

test('a key with more items than a step is judged as a whole', async () => {
  const ids = await reportInOrder(2500);
  await t.driver.submit('resolve', { ids: [ids[1500]] });
  const other = await t.driver.submit('replay', { ids: [ids[2200]] });
  const q = `destination:${t.slug} -id:e5`;
  expect((await t.driver.draft('replay', { q })).skips).toEqual([
    { reason: expect.stringContaining(`is in batch ${other.id}`), count: 2500 - 3 },
  ]);

  await t.driver.command(other, 'cancel');
  const draft = await t.driver.draft('replay', { q });
  expect(draft).toMatchObject({
    warnings: [
      { kind: 'newer_event', count: 1499 },
      { kind: 'earlier_event', count: 2500 - 7 },
    ],
    skips: [],
  });
  const listed = async (subset: string) =>
    (await t.driver.list(`batch:${draft.id}/${subset} item:${ids[1499]}-${ids[1501]}`)).map(
      ({ id }) => id,
    );
  expect(await listed('newer_event')).toEqual([ids[1499]]);

  const { body } = await t.operator.patch(`/batches/${draft.id}`, { leaveOut: ['earlier_event'] });
  expect(body).toMatchObject({
    counts: { waiting: 5 },
    warnings: [{ kind: 'newer_event', count: 5 }],
  });
});

test('after its first event fails, none of a long key is sent, though most is skipped in later steps', async () => {
  const count = FED_PER_STEP + 1000;
  await reportInOrder(count);
  const batch = await t.driver.submit('replay');
  const { claims } = await claimDeliveries(t.nixie.ctx, t.slug);
  await claimDeliveries(t.nixie.ctx, t.slug, [answered(claims[0], 400)]);
  expect((await t.driver.batch(batch.id)).counts.waiting).toBeGreaterThan(0);

  while (await stepBatches(t.nixie.ctx))
    expect((await claimDeliveries(t.nixie.ctx, t.slug)).claims).toEqual([]);
  expect(await t.driver.batch(batch.id)).toMatchObject({
    status: 'finished',
    counts: { failed: 1, skipped: count - 1 },
  });
  expect(await t.driver.list('state:held')).toEqual([]);
});
