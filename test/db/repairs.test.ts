import { expect, test } from 'vitest';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });

async function change(settings: object) {
  await t.nixie.store.advanceClock(1000);
  await t.configure(settings);
  await t.nixie.store.advanceClock(1000);
}

test.each([
  {
    status: 401,
    repair: { headers: { authorization: 'Bearer renewed' } },
    other: { url: '/elsewhere' },
    before: 'Repair the credential',
    after: 'Replay with the new credential',
  },
  {
    status: 404,
    repair: { url: '/elsewhere' },
    other: { headers: { authorization: 'Bearer renewed' } },
    before: 'Repair the destination',
    after: 'Replay to the new address',
  },
])('after a $status, “$after” follows a repair until it fails again', async (row) => {
  const at = ({ url, ...rest }: { url?: string }) =>
    url ? { url: new URL(url, t.receiver.url).href } : rest;
  const fail = (id: string) => t.driver.report(t.driver.failure(id, {}, { status: row.status }));
  const repairs = async () => (await t.driver.groups()).map(({ repairedAt }) => repairedAt);
  await change({ headers: { authorization: 'Bearer expired' } });
  const [id] = await fail('first');

  await change({ ...at(row.other), name: 'Renamed' });
  expect(await repairs()).toEqual([null]);
  expect((await t.driver.item(id)).nextStep).toBe(row.before);

  await change(at(row.repair));
  expect(await repairs()).toEqual([expect.any(String)]);
  expect((await t.driver.item(id)).nextStep).toBe(row.after);

  const [later] = await fail('second');
  expect(await repairs()).toEqual([null]);
  expect((await t.driver.item(later)).nextStep).toBe(row.before);
});
