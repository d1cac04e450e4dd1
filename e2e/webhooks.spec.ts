import { makeWebhook, SAMPLE_SECRET, sendWebhook } from '@/test/support/senders';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('an endpoint is set up, and its event is watched, hurried and redelivered @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  // The wait is drawn from a whole day, so only a person's decision sends it again.
  const retry = { baseDelayMs: 86_400_000, maxDelayMs: 86_400_000, maxElapsedMs: 604_800_000 };
  await nixie.admin.post('/destinations', {
    slug: 'billing',
    url: receiver.url,
    retry,
    maskPaths: ['/card'],
  });
  await signIn(page, nixie.admin, '/settings/endpoints');
  await page.getByRole('link', { name: 'Add an endpoint' }).click();
  await page.getByLabel('Slug').fill('stripe');
  await page.getByLabel('Secret', { exact: true }).fill(SAMPLE_SECRET);
  await page.getByRole('button', { name: 'Add endpoint' }).click();
  await expect(page.getByText('Give at least one destination')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('checkbox', { name: 'billing' }).check();
  await page.getByRole('button', { name: 'Add endpoint' }).click();

  await expect(page.getByText('Live events for up to 3 days')).toBeVisible();
  const url = await page.getByRole('region', { name: 'Set up' }).locator('pre').innerText();
  const send = async (id: string, secret: string) =>
    (await sendWebhook(url, makeWebhook('stripe', id, { secret, data: { card: 'sample-card' } })))
      .status;
  receiver.respond(() => ({ status: 503, body: 'no healthy upstream' }));
  expect(await send('evt_1', SAMPLE_SECRET)).toBe(202);
  expect(await send('evt_1', 'whsec_next')).toBe(401);
  await expect(page.getByRole('row', { name: /Wrong signature/ })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Add a secret' }).click();
  await page.getByLabel('Secret', { exact: true }).fill('whsec_next');
  await page.getByRole('button', { name: 'Add secret' }).click();
  const remove = page.getByRole('button', { name: 'Remove', exact: true });
  await expect(remove).toHaveCount(2);
  await remove.first().click();
  await page.getByRole('button', { name: 'Remove secret' }).click();
  await expect(remove).toHaveCount(1);
  expect(await send('evt_1', 'whsec_next')).toBe(202);
  expect(await send('evt_1', SAMPLE_SECRET)).toBe(401);

  await page.getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Name').fill('Stripe payments');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('heading', { name: 'Stripe payments' })).toBeVisible();

  await page.getByRole('link', { name: 'See its events' }).click();
  await expect(page.getByRole('row', { name: /evt_1 1 duplicate.*Retrying/ })).toBeVisible();
  await send('evt_2', 'whsec_next');
  await expect(page.getByRole('button', { name: '1 new' })).toBeVisible();
  await expect(page.getByRole('link', { name: 'evt_2' })).toBeHidden();
  await expectAccessible(page);

  await page.getByLabel(/^Before/).fill('2020-01-01T00:00');
  await page.keyboard.press('Enter');
  await expect(page.getByText('No event matches these filters')).toBeVisible();
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await expect(page.getByRole('link', { name: 'evt_2' })).toBeVisible();
  for (const key of ['j', 'j', 'k']) await page.keyboard.press(key);
  await expect(page.getByRole('link', { name: 'evt_2' })).toBeFocused();
  for (const key of ['j', 'Enter']) await page.keyboard.press(key);
  const delivery = page.getByRole('group', { name: 'Delivery to billing' });
  await expect(delivery).toContainText('no healthy upstream');
  await expect(page.getByRole('group', { name: 'Body content' })).toContainText('[hidden]');
  await expectAccessible(page);
  async function decide(name: string) {
    await page.getByRole('button', { name }).click();
    await page.getByRole('dialog').getByLabel('Reason').fill('A sample reason');
    await page.getByRole('dialog').getByRole('button', { name }).click();
  }
  await decide('Reveal');
  await expect(page.getByRole('group', { name: 'Body content' })).toContainText('sample-card');

  receiver.respond(() => ({ status: 200 }));
  await decide('Send now');
  await expect(delivery).toContainText('The receiver’s turn');
  await decide('Redeliver');
  await expect(page).toHaveURL(/\/batches\/\d+$/);
});
