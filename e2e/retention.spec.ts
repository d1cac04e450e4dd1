import { readFile } from 'node:fs/promises';
import { checkText } from '@/test/support/evidence';
import { unfold } from './form-steps';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('an item is held, released and erased, and the evidence of it is taken away', async ({
  page,
  nixie,
  receiver,
}) => {
  const { admin } = nixie;
  await admin.post('/destinations', { slug: 'billing', url: receiver.url, maskPaths: ['/card'] });
  const [id] = (
    await admin.post('/dead-letters', {
      destination: 'billing',
      event: { source: 'shop', id: 'evt_1', body: { city: 'Porto' } },
      failure: { status: 503, message: 'upstream timed out' },
    })
  ).body.items.map((item) => item.id);
  const draft = await admin.post('/batches', { action: 'discard', reason: 'Stale', ids: [id] });
  await admin.post(`/batches/${draft.body.id}/submit`);
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  async function decide(open: string, confirm: string) {
    await button(open).click();
    await page.getByRole('dialog').getByLabel('Reason').fill('Case 7');
    await button(confirm).click();
    await expect(page.getByRole('dialog')).toBeHidden();
  }

  await signIn(page, admin, '/settings/destinations/billing');
  await unfold(page, 'Masks and approval');
  await page.getByLabel('Masked paths').fill('/card\n/city');
  await expect(
    page.getByRole('list', { name: 'Matches in billing' }).getByRole('listitem'),
  ).toHaveText([/^\/cardMatches none of 1 recent item$/, /^\/cityMatches 1 of 1 recent item$/]);

  await admin.post('/destinations/billing/legal-hold', { reason: 'Case 6' });
  await page.goto(`/dead-letters/${id}`);
  const retention = page.getByRole('region', { name: 'Retention' });
  await expect(retention).toContainText('Its destination is on legal hold Case 6');
  await admin.post('/destinations/billing/legal-hold/release', { reason: 'Case 6' });
  await decide('Legal hold', 'Place hold');
  await expect(button('Erase')).toHaveAccessibleDescription(/under a legal hold/);

  await page.goto('/settings/retention');
  await button('Set time').click();
  await page.getByLabel('Days to keep bodies').fill('30');
  await expect(page.getByText('Nothing is that old yet.')).toBeVisible();
  await expectAccessible(page);
  await button('Save').click();
  await expect(page.getByRole('row', { name: /billing.*30 days/ })).toBeVisible();
  await page.getByRole('link', { name: 'shop/evt_1' }).click();

  await decide('Release hold', 'Release');
  await expect(page.getByLabel('Body content')).toContainText('Porto');
  await decide('Erase', 'Erase for good');
  await expect(page.getByRole('region', { name: 'Body' })).toContainText('erased on request');
  await expect(page.getByText('Porto')).toBeHidden();
  await expect(page.getByText('upstream timed out')).toHaveCount(0);
  await expect(button('Restore')).toBeDisabled();

  await page.getByRole('link', { name: 'Audit trail' }).click();
  await expect(page.getByLabel('Dead letter', { exact: true })).toHaveValue(id);
  await page.getByLabel('Event id').fill('evt_1');
  await page.getByLabel('Event id').press('Enter');
  await expect(page).toHaveURL(/eventId=evt_1/);
  const record = page.getByRole('listitem').filter({ hasText: 'erased the bodies of event evt_1' });
  await record.getByRole('button', { name: /^Details/ }).click();
  await expect(record).toContainText('Days of retention: 30');
  await button('Check now').click();
  await expect(page.getByText(/^Signed through record/)).toBeVisible();
  await expect(page.getByText(/^Chain intact/)).toBeVisible();
  await button('Export').click();
  await expectAccessible(page);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download bundle' }).click();
  const bundle = await readFile(await (await download).path(), 'utf8');
  const keys = [(await admin.get('/audit/status')).body.publicKey];
  expect(await checkText(bundle, { keys })).toMatchObject({ ok: true, records: 4 });
});
