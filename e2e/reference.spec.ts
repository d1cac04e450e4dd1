import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { expectAccessibleInBothSchemes } from './batch-steps';
import { expect, signIn, test } from './support/fixtures';

test('the API reference finds a route, shows its fields, and gives a command that works', async ({
  page,
  nixie,
}) => {
  const origins = new Set();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  await signIn(page, nixie.admin, '/settings/tokens');
  await page.getByRole('link', { name: 'API reference' }).click();
  const first = page.getByRole('heading', { level: 3 }).first();
  await page.getByRole('button', { name: 'Draft a replay' }).first().click();
  await expect(page.locator('pre')).toContainText('"action": "replay"');
  await page.keyboard.press('Enter');
  await expect(page.locator('pre')).toHaveCount(0);
  await page.getByLabel('Find a route').fill('replay');
  await expect(first).toContainText('Draft a replay');
  await page.getByLabel('Find a route').fill('report failures');
  const route = page.getByRole('button', { name: 'POST /api/v1/dead-letters Report failures' });
  await expect(first).toContainText('Report failures');
  await route.click();
  await expect(page).toHaveURL(/open=reportDeadLetters/);
  // As the router does, when it has drawn an address that the page has already left.
  await page.evaluate(() => history.replaceState(history.state, '', '?open=draftBatch'));
  await page.reload();

  await expect(page.getByText('a service token with the report scope')).toBeVisible();
  await page.getByRole('button', { name: 'event', exact: true }).click();
  await expect(page.getByText('Events that share one are replayed in order.')).toBeVisible();
  await page.getByRole('button', { name: 'items', exact: true }).click();
  await expect(page.getByText('"reopened"')).toBeVisible();
  await expectAccessibleInBothSchemes(page);

  const env = { PATH: process.env.PATH, NIXIE_TOKEN: nixie.admin.token };
  const { stdout } = await promisify(exec)(await page.locator('pre').innerText(), { env });
  expect(JSON.parse(stdout).items).toMatchObject([{ status: 'created' }]);
  expect([...origins]).toEqual([nixie.url]);
});
