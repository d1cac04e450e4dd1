import { createDriver } from '@/test/support/driver';
import { endpointFor } from '@/test/support/ledger';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('an admin merges a mistyped placeholder, and retires what is no longer wanted @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  const { admin } = nixie;
  for (const slug of ['billing', 'legacy'])
    await admin.post('/destinations', { slug, url: receiver.url });
  await admin.post('/endpoints', endpointFor('legacy'));
  await createDriver(admin, 'biling').reportMany(3);
  const dialog = page.getByRole('dialog');
  async function choose(command: string) {
    await page.getByRole('button', { name: 'More' }).click();
    await page.getByRole('menuitem', { name: command }).click();
    await dialog.getByRole('button', { name: command }).click();
    await expect(dialog).toBeHidden();
  }

  await signIn(page, admin, '/settings/destinations/biling');
  await page.getByRole('button', { name: 'Merge into another' }).click();
  await dialog.getByLabel('Merge into').selectOption('billing');
  await dialog.getByLabel('Reason').fill('A typo in the shop’s settings');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Merge' }).click();
  await expect(page).toHaveURL(/\/batches\/\d+/);
  await page.getByRole('button', { name: /^Move 3/ }).click();
  await expect.poll(() => createDriver(admin, 'billing').list()).toHaveLength(3);

  await page.goto('/settings/destinations/legacy');
  await page.getByRole('button', { name: 'More' }).click();
  await expect(page.getByRole('menuitem', { name: /^Archive/ })).toContainText(
    'The endpoint to-legacy sends to it',
  );
  await page.goto('/settings/endpoints/to-legacy');
  await choose('Archive');
  await expect(page.getByText('This endpoint is archived')).toBeVisible();
  await choose('Remove');
  await expect(page.getByText('No endpoints yet')).toBeVisible();

  await page.goto('/settings/destinations/legacy');
  await choose('Archive');
  await page.goto('/settings/destinations');
  const names = page.getByRole('table').locator('[data-row-link]');
  await expect(names).toHaveText(['billing']);
  await page.getByRole('button', { name: 'Show 2 archived' }).click();
  await expect(names).toHaveText(['biling', 'billing', 'legacy']);
  await names.last().click();
  await page.getByRole('button', { name: 'Restore' }).click();
  await dialog.getByRole('button', { name: 'Restore' }).click();
  await expect(page.getByText('Nothing sent yet')).toBeVisible();
});
