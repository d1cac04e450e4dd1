import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { bodyOf, createDriver } from '@/test/support/driver';
import { endpointFor, sendEvent } from '@/test/support/ledger';
import { batchStatus, expectAccessibleInBothSchemes, unfoldPace } from './batch-steps';
import { unfold } from './form-steps';
import { expect, signIn, test } from './support/fixtures';

test('the Overview shows each signal, leads to the items, and never shows a failure as 0', async ({
  page,
  nixie,
  receiver,
}) => {
  const { admin } = nixie;
  const region = (name: string) => page.getByRole('region', { name });
  const retry = { maxAttempts: 2, baseDelayMs: 1 };
  const shop = { slug: 'shop', url: receiver.url, completion: 'response', retry };
  bodyOf(await admin.post('/destinations', shop));
  bodyOf(await admin.post('/endpoints', endpointFor('shop')));
  const driver = createDriver(admin, 'shop');
  await driver.report(driver.failure('reported', {}, { attempts: 6, status: 429 }));

  await signIn(page, admin, '/');
  await page.getByRole('link', { name: 'Overview' }).click();
  await expect(region('Attempts per event')).toContainText('6 on average');
  await expect(region('Processing completion')).toContainText('Nothing to measure');

  receiver.respond(({ body }) => ({ status: body.includes('lost') ? 503 : 200 }));
  for (const id of ['fine', 'lost']) await sendEvent(nixie.url, 'shop', id);
  await page.getByRole('button', { name: 'Live deliveries 2' }).click();
  bodyOf(await admin.post('/destinations/shop/pause'));
  await sendEvent(nixie.url, 'shop', 'stuck');
  await page.getByRole('button', { name: '1 h' }).click();
  await page.getByLabel('Destination').selectOption('shop');
  await expect(page).toHaveURL(/destination=shop/);
  await page.reload();
  await expect(page.getByRole('button', { name: '1 h' })).toHaveAttribute('aria-pressed', 'true');
  await expect(region('Accepted event age')).toContainText('at shop, which is paused');
  await expect(region('Attempts per event')).toContainText('1.5 on average');
  await expect(region('Processing completion')).toContainText('100% confirmed');
  await expect(region('Open dead letters by owner').getByRole('link')).toHaveText('default2');
  await region('Attempts per event').getByRole('img').hover();
  await expect(region('Attempts per event').getByText(/^From \d{4}-/)).toBeVisible();
  await region('Retry exhaustion').getByRole('button', { name: 'Show table' }).click();
  await expect(page.getByRole('cell', { name: '1', exact: true })).toBeVisible();
  await expectAccessibleInBothSchemes(page);

  await page.getByRole('link', { name: '1 waiting now' }).click();
  await expect(page.getByRole('table')).toContainText('stuck');
  await page.goBack();
  await expect(region('Retry exhaustion')).toContainText('1 of 2 ran out of retries');
  await page.getByRole('link', { name: 'Open dead letters that ran out of retries' }).click();
  await expect(page.getByRole('row', { name: /lost/ })).toBeVisible();
  await expect(page.getByRole('row', { name: /reported/ })).toHaveCount(0);

  await page.route('**/api/v1/overview*', (route) => route.fulfill({ status: 502 }));
  await page.route('/overview', (route) => route.abort());
  await page.goto('/batches');
  await page.getByRole('link', { name: 'Overview' }).click();
  await expect(page.getByText('This could not be loaded')).toBeVisible();
  await expect(region('Retry exhaustion')).toHaveCount(0);
  await expect(region('Open dead letters by category')).toContainText('Rate limited');
});

test('each number that is a link on the Overview opens exactly what it counted', async ({
  page,
  nixie,
  receiver,
}) => {
  const { admin } = nixie;
  receiver.respond(({ body }) => ({ status: body.includes('fine') ? 202 : 429 }));
  const slowly = { baseDelayMs: 3_000_000, maxDelayMs: 3_000_000 };
  for (const [slug, retry] of Object.entries({
    shop: { maxAttempts: 2, baseDelayMs: 1 },
    mail: slowly,
  })) {
    bodyOf(await admin.post('/teams', { slug, name: slug }));
    const settings = { slug, team: slug, url: receiver.url, completion: 'callback', retry };
    bodyOf(await admin.post('/destinations', settings));
    bodyOf(await admin.post('/endpoints', endpointFor(slug)));
    for (const id of ['fine', 'limited-1', 'limited-2']) await sendEvent(nixie.url, slug, id);
    const driver = createDriver(admin, slug);
    const ids = await driver.report(
      ...[429, 429, 429, 503, 422].map((status, n) =>
        driver.failure(`e${n}`, {}, { status, attempts: n + 1 }),
      ),
      driver.failure(
        'old',
        {},
        { status: 429, attempts: 9, lastAttemptAt: '2025-01-01T00:00:00Z' },
      ),
    );
    await driver.submit('discard', { ids: [ids[1]] });
    if (slug === 'shop') await driver.submit('replay', { ids: [ids[2]] });
  }
  await expect
    .poll(async () => bodyOf(await admin.get('/overview')))
    .toMatchObject({
      waiting: { count: 4, retrying: 2, unconfirmed: 2 },
      replay: { total: { count: 1 } },
    });

  await signIn(page, admin, '/overview');
  const counted = new Map<string, number>();
  for (const slug of ['', 'shop']) {
    await page.getByLabel('Destination').selectOption(slug);
    await expect(page.getByRole('region', { name: 'by owner' }).getByRole('link')).toHaveCount(
      slug ? 1 : 2,
    );
    for (const name of [/^Live deliveries/, /^Replays/, /^Reported/]) {
      await page.getByRole('button', { name }).click();
      await expect(page).toHaveURL(new RegExp(`traffic=${name.source.slice(1, 5).toLowerCase()}`));
      await page
        .getByRole('button', { name: 'Show table' })
        .evaluateAll((all) => all.forEach((one) => one.click()));
      const links = await page
        .getByRole('main')
        .getByRole('link', { name: /\d/ })
        .evaluateAll((all) => all.map((link) => [link.getAttribute('href'), link.textContent]));
      for (const [href, text] of links) counted.set(href, Number(/\d+/.exec(text)[0]));
    }
  }
  expect(counted.size).toBeGreaterThanOrEqual(14);
  for (const [href, count] of counted)
    expect(bodyOf(await admin.get(href)).items, href).toHaveLength(count);
});

test('a callback is set up in the console, and the command that it gives confirms an event', async ({
  page,
  nixie,
  receiver,
}) => {
  const { admin } = nixie;
  bodyOf(await admin.post('/destinations', { slug: 'ledger', url: receiver.url }));
  const driver = createDriver(admin, 'ledger');
  const [id] = await driver.reportMany(1);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();

  await signIn(page, admin, '/settings/destinations/ledger');
  await unfold(page, 'When an event is done');
  await page.getByRole('radio', { name: /^Nixie can ask/ }).check();
  await page.getByLabel('Status URL', { exact: true }).fill(`${receiver.url}/status`);
  await press('Save changes');
  await expect(page.getByLabel('Status URL', { exact: true })).toBeFocused();
  await expectAccessibleInBothSchemes(page);
  await page.getByRole('radio', { name: /^It will call back/ }).check();
  await page.getByLabel('Confirmation deadline').fill('7200');
  await press('Save changes');
  await expect(page.getByText('Saved ledger')).toBeVisible();
  expect(bodyOf(await admin.get('/destinations/ledger'))).toMatchObject({
    completion: 'callback',
    confirmWithinMs: 7_200_000,
    probeUrl: null,
  });
  const howTo = page.getByRole('group', { name: 'How to confirm' });
  const command = await howTo.locator('pre').innerText();

  await page.goto('/settings/tokens');
  await press('Make a token');
  await page.getByLabel('Name').fill('Sample ledger');
  await page.getByLabel('Kind').selectOption('service');
  await page.getByLabel('Job').selectOption('confirm');
  await page.getByLabel('Destination').selectOption('ledger');
  await expectAccessibleInBothSchemes(page);
  await press('Make token');
  await expect(page.getByText('Confirms events for ledger')).toBeVisible();
  const token = await page.locator('pre').first().innerText();

  await driver.submit('replay');
  const [{ headers }] = await receiver.waitFor(1);
  await page.goto(`/dead-letters/${id}`);
  await expect(page.getByText(/The receiver’s turn.*reopens in [12]h/)).toBeVisible();
  const env = { PATH: process.env.PATH, NIXIE_TOKEN: token, WEBHOOK_ID: headers['webhook-id'] };
  const { stdout } = await promisify(exec)(command, { env });
  expect(JSON.parse(stdout)).toEqual({ status: 'applied', deadLetterId: id });
  await expect(page.getByText('The receiver confirmed that it was processed')).toBeVisible();
});

test.describe('east of UTC', () => {
  test.use({ timezoneId: 'Asia/Kolkata' });

  test('a replay can wait for a set time, or for its receiver to recover', async ({
    page,
    nixie,
    receiver,
  }) => {
    const { admin } = nixie;
    const retry = { baseDelayMs: 50, maxDelayMs: 200 };
    bodyOf(await admin.post('/destinations', { slug: 'shop', url: receiver.url, retry }));
    const driver = createDriver(admin, 'shop');
    const [later, ...sooner] = await driver.reportMany(3);
    const day = new Date(Date.now() + 2 * 86_400_000).toISOString().slice(0, 10);

    const scheduled = await driver.draft('replay', { ids: [later] });
    await signIn(page, admin, `/batches/${scheduled.id}`);
    const submit = page.getByRole('button', { name: /^Replay \d/ });
    await unfoldPace(page);
    await page.getByRole('switch', { name: 'Start at a set time' }).click();
    await page.getByLabel('Start, in local time').fill('');
    await expect(submit).toBeDisabled();
    await page.getByLabel('Start, in local time').fill(`${day}T09:00`);
    await expectAccessibleInBothSchemes(page);
    await submit.click();
    await expect(batchStatus(page)).toHaveText('Scheduled');
    expect((await driver.batch(scheduled.id)).pace.startAt).toBe(`${day}T03:30:00.000Z`);

    receiver.respond(() => ({ status: 503 }));
    await page.goto(`/batches/${(await driver.draft('replay', { ids: sooner })).id}`);
    await unfoldPace(page);
    await page.getByRole('switch', { name: 'Wait for the receiver to recover' }).click();
    await expect(page.getByText('Waiting for recovery needs a canary')).toBeVisible();
    await page.getByLabel('Canary').fill('1');
    await submit.click();
    await receiver.waitFor(5);
    await expect(batchStatus(page)).toHaveText('Awaiting recovery');
    await expectAccessibleInBothSchemes(page);
    receiver.respond(() => ({ status: 200 }));
    await expect(batchStatus(page)).toHaveText('Finished');
  });
});
