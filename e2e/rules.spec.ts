import { batchStatus, expectAccessibleInBothSchemes, giveReason, press } from './batch-steps';
import { addOrders } from './console-steps';
import { expect, signIn, test } from './support/fixtures';

test('a replay of the first few becomes a rule, which is approved and heals the rest', async ({
  page,
  nixie,
  receiver,
}) => {
  const [operator, owner] = [await nixie.person('operator'), await nixie.person('owner')];
  await addOrders(nixie, receiver.url, { approvalThreshold: 10 });
  const reports = Array.from({ length: 5 }, (_, n) => ({
    destination: 'orders',
    event: { source: 'shop', id: `evt_${n}`, body: { n } },
    failure: { status: 429, message: 'slow down' },
  }));
  await nixie.admin.post('/dead-letters', reports);
  const status = page.getByRole('status', { name: 'Rule status' });

  await signIn(page, operator);
  await page.goto('/groups/1');
  await page.getByRole('group', { name: 'Actions' }).getByRole('button').first().click();
  await page.getByLabel('Only the first').fill('2');
  await giveReason(page, 'The quota has reset', 'Preview');
  await press(page, 'Replay 2 items');
  await expect(batchStatus(page)).toHaveText('Finished');

  await page.getByRole('link', { name: 'Do this next time' }).click();
  await expect(page.getByLabel('Takes')).toHaveValue('group:1');
  await page.getByLabel('Takes').fill('group:1 after:1h');
  await expect(page.getByText('cannot name a time')).toBeVisible();
  await page.getByLabel('Takes').fill('status:429');
  await expect(page.getByText('it would have replayed 3 of the 5 that matched')).toBeVisible();
  await expectAccessibleInBothSchemes(page);
  await press(page, 'Add rule');
  await expect(status).toHaveText('Awaiting approval');

  await signIn(page, owner);
  await page.goto('/approvals');
  await expect(page.getByText('it takes 3 items that are open now')).toBeVisible();
  await expectAccessibleInBothSchemes(page);
  await press(page, 'Approve');
  await giveReason(page, '', 'Approve');
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
  await page.goto('/');
  await page.getByRole('link', { name: 'A rule will replay these in 5 minutes' }).click();
  await expect(status).toHaveText('Active');

  await page.getByRole('link', { name: 'Edit' }).click();
  await page.getByLabel('Delay, in minutes').fill('0');
  await page.getByText('Limits', { exact: true }).click();
  await page.getByLabel('Items a day').fill('10');
  await expect(page.getByText('it would have replayed 5 of the 5')).toBeVisible();
  await press(page, 'Save');
  await expect(page.getByRole('link', { name: 'Replay 3 items' })).toBeVisible();
  await receiver.waitFor(5);
});
