import type { Page } from '@playwright/test';
import { batchStatus, expectAccessibleInBothSchemes, press } from './batch-steps';
import { addOrders } from './console-steps';
import { expect, signIn, test, type Nixie } from './support/fixtures';

async function report(nixie: Nixie, prefix: string, count: number, status: number) {
  const reports = Array.from({ length: count }, (_, index) => ({
    destination: 'orders',
    event: { source: 'shop', id: `${prefix}_${index}`, body: {} },
    failure: { status },
  }));
  const reply = await nixie.admin.post('/dead-letters', reports);
  expect(reply.status).toBe(201);
  return reply.body.items.map(({ id }) => id);
}

function row(page: Page, id: string) {
  return page.getByRole('row').filter({ has: page.getByText(id, { exact: true }) });
}

async function giveReasonByKeys(page: Page) {
  await expect(page.getByRole('dialog').getByLabel('Reason')).toBeFocused();
  await page.keyboard.insertText('It is mended');
  await page.keyboard.press('Control+Enter');
  await expect(batchStatus(page)).toHaveText('Preview');
}

test('from an alert’s link to a replay takes under ten keys', async ({ page, nixie, receiver }) => {
  await addOrders(nixie, receiver.url);
  await report(nixie, 'down', 3, 503);
  await report(nixie, 'slow', 2, 429);
  const [down, slow] = (await nixie.admin.get('/groups')).body.items.map(({ id }) => id);
  await page.addInitScript(() => {
    window.keysPressed = 0;
    addEventListener('keydown', () => (window.keysPressed += 1), true);
  });
  await signIn(page, await nixie.person('operator'));

  // An alert about one group links to its page, and one about several to Triage.
  for (const [link, keys] of [
    [`/groups/${down}`, ['r']],
    [`/?q=group:${slow}+owner:default`, ['j', 'r']],
  ] as const) {
    await page.goto(link);
    await expect(page.getByRole('button', { name: /^Replay (when|more)/ })).toBeVisible();
    for (const key of keys) await page.keyboard.press(key);
    await expect(page.getByRole('dialog')).toContainText(/in the group “(503|429).*” at orders/);
    await giveReasonByKeys(page);
    await page.keyboard.press('Control+Enter');
    await expect(batchStatus(page)).toHaveText(/Running|Finished/);
    // Control counts as a key, each time that it is pressed.
    expect(await page.evaluate(() => window.keysPressed)).toBe(keys.length + 4);
  }
  await expect
    .poll(async () => (await nixie.admin.get('/dead-letters/summary?q=state:resolved')).body.total)
    .toBe(5);
});

test('keys act on what the list shows, however far it has scrolled', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  await report(nixie, 'down', 400, 503);
  const [, colleagues] = await report(nixie, 'bad', 2, 422);
  const operator = await nixie.person('operator');
  await signIn(page, operator, '/dead-letters');
  const bar = page.getByRole('group', { name: 'Selection' });
  const dialog = page.getByRole('dialog');
  const keys = async (...names: string[]) => {
    for (const name of names) await page.keyboard.press(name);
  };

  await test.step('a row that a colleague discards says so, and stays where it is', async () => {
    await expect(row(page, 'bad_1')).toContainText('Open');
    const place = await row(page, 'bad_0').boundingBox();
    const draft = await operator.post('/batches', {
      action: 'discard',
      reason: 'Old',
      ids: [colleagues],
    });
    await operator.post(`/batches/${draft.body.id}/submit`);
    await expect(row(page, 'bad_1')).toContainText('Discarded');
    expect(await row(page, 'bad_0').boundingBox()).toEqual(place);
    await keys('j', 'u');
    await expect(dialog).toContainText(/Restore 1 item.*bad_1/);
    await keys('Escape');
    await expect(dialog).toBeHidden();
  });

  await test.step('the ticked row comes before the focused or open one', async () => {
    await keys('j', 'x', 'j', 'a');
    await expect(dialog).toContainText('422');
    await keys('Escape');
    await expect(row(page, 'down_399').getByRole('link')).toBeFocused();
    await keys('Enter');
    await expect(page.getByRole('complementary')).toContainText('down_399');
    await keys('a');
    await expect(dialog).toContainText('422');
    await keys('Escape');
    await expect(dialog).toBeHidden();
    await keys('d');
    await expect(dialog).toContainText(/Discard 1 item.*bad_0/);
    await giveReasonByKeys(page);
  });

  await test.step('Back keeps the selection and the place, and the bar is one key away', async () => {
    await page.goBack();
    await expect(bar).toContainText('1 selected');
    await expect(row(page, 'bad_0').getByRole('checkbox')).toBeChecked();
    await expect(row(page, 'down_399').getByRole('link')).toBeFocused();
    const selectAll = bar.getByRole('button', { name: 'Select all 401 matching' });
    await expect(selectAll).toBeVisible();
    await keys('Tab');
    await expect(selectAll).toBeFocused();
    await keys('b');
    await expect(bar.getByRole('button', { name: 'Replay' })).toBeFocused();
    await keys('Escape');
    await expect(row(page, 'down_399').getByRole('link')).toBeFocused();
  });

  await test.step('few rows are drawn, and a range and the focus reach across the others', async () => {
    await keys('Escape', 'x');
    await expect(async () => {
      await page.getByRole('table').evaluate(({ parentElement }) => parentElement.scrollTo(0, 1e6));
      expect(await row(page, 'down_0').count()).toBe(1);
    }).toPass({ intervals: [50] });
    expect(await page.getByRole('row').count()).toBeLessThan(60);
    await expect(row(page, 'down_399').getByRole('link')).toBeFocused();
    await keys('j');
    await expect(row(page, 'down_398')).toBeInViewport();
    await page.getByRole('table').evaluate(({ parentElement }) => parentElement.scrollTo(0, 1e6));
    await row(page, 'down_1').click({ modifiers: ['Shift'] });
    await expect(bar).toContainText('399 selected');
    await expectAccessibleInBothSchemes(page);
    await keys('Control+a');
    await expect(bar).toContainText('All 401 matching');
    await keys('a');
    await expect(page.getByText('The selection is in several groups')).toBeVisible();
  });

  await test.step('a state tab keeps the focus, and none is cut off on a phone', async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    for (const tab of await page.getByRole('group', { name: 'State' }).getByRole('button').all())
      await expect(tab).toBeInViewport({ ratio: 1 });
    await press(page, 'All 402');
    await expect(row(page, 'bad_1')).toBeVisible();
    await expect(page.getByRole('button', { name: 'All 402' })).toBeFocused();
    await page.waitForURL(/\?q=$/);
    await page.reload();
    await expect(row(page, 'bad_1')).toBeVisible();
  });
});
