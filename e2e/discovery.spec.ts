import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { findRedis } from '@/scripts/find-tools.js';
import { startRedis } from '@/test/support/broker-servers';
import { createServerFolder } from '@/test/support/server-process';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

const folder = createServerFolder('discovery');
test.afterAll(() => folder.stop());

test('queues are picked from those found, and a pattern is seen before it starts @slow', async ({
  page,
  nixie,
}) => {
  test.skip(!findRedis(), 'Redis is not installed');
  const url = await startRedis(folder);
  const connection = new Redis(url, { maxRetriesPerRequest: null });
  for (const name of ['mail-daily', 'mail-receipts', 'mail-taken', 'reports'])
    await new Queue(name, { connection }).getVersion();
  connection.disconnect();
  await nixie.admin.post('/collectors', { slug: 'old', kind: 'bullmq', url, queue: 'mail-taken' });

  await signIn(page, nixie.admin, '/settings/collectors/new');
  await page.getByRole('radio', { name: /BullMQ/ }).check();
  await page.getByLabel('Redis URL').fill(url);
  await page.getByRole('button', { name: 'Pick from a list' }).click();
  await expect(page.getByRole('checkbox', { name: 'mail-taken' })).toBeDisabled();
  await page.getByLabel('Search the queues').fill('mail');
  await page.getByRole('checkbox', { name: 'Select all' }).click();
  await expect(page.getByText('2 queues will be read')).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel('Slug').fill('jobs');
  await page.getByRole('radio', { name: /Standard Payloads/ }).check();
  await page.getByRole('button', { name: 'Add, and start reading' }).click();
  const rows = page.getByRole('table', { name: 'Health of each queue' }).locator('tbody tr');
  await expect(rows).toHaveText([/mail-daily.*Collecting/, /mail-receipts.*Collecting/]);

  await page.reload();
  await page.getByRole('button', { name: 'By pattern' }).click();
  await expect(page.getByText('3 queues will be read')).toBeVisible();
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(rows).toHaveText([
    /mail-daily/,
    /mail-receipts/,
    /reports.*Collecting/,
    /mail-taken.*The collector old reads it.*Passed over/,
  ]);
  await expectAccessible(page);
});
