import { expectAccessibleInBothSchemes, giveReason } from './batch-steps';
import { addOrders, reportBody, shownBody } from './console-steps';
import { expect, signIn, test } from './support/fixtures';

async function report(nixie, prefix, count, failure) {
  const reports = Array.from({ length: count }, (_, index) => ({
    destination: 'orders',
    event: { source: 'shop', id: `${prefix}_${index}`, body: {} },
    failure,
  }));
  expect((await nixie.admin.post('/dead-letters', reports)).status).toBeLessThan(300);
}

function rows(page) {
  return page.getByRole('table', { name: 'Dead letters' }).getByRole('link');
}

async function filter(page, q) {
  await page.getByRole('combobox', { name: 'Filter' }).fill(q);
  await page.keyboard.press('Enter');
}

async function previewed(page, nixie) {
  await giveReason(page, 'Not needed', 'Preview');
  await page.waitForURL(/\/batches\/\d+/);
  const { body } = await nixie.admin.get(`${new URL(page.url()).pathname}/items?limit=500`);
  return body.items.map(({ deadLetter }) => deadLetter.event.id);
}

test('triage leads to rows that stay still, and an action hits what was chosen @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  const outage = { status: 503, message: 'no healthy upstream' };
  await addOrders(nixie, receiver.url);
  await report(nixie, 'down', 120, outage);
  await report(nixie, 'bad', 50, { status: 422, message: 'amount is missing' });
  await signIn(page, await nixie.person('operator'));

  await expect(page.getByRole('heading', { name: '170 open dead letters' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Contract faults' })).toContainText(
    'amount is missing',
  );
  await expect(page.getByRole('region', { name: 'Temporary' })).toContainText('Still arriving');
  await expectAccessibleInBothSchemes(page);
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await page.getByRole('region', { name: 'Trend' }).getByRole('link', { name: '120 open' }).click();
  await expect(rows(page).nth(19)).toBeInViewport();

  const firstRows = async () => (await rows(page).allTextContents()).slice(0, 20);
  const before = await firstRows();
  for (const key of ['j', 'j', 'x', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByRole('complementary')).toContainText('no healthy upstream');
  await report(nixie, 'late', 30, outage);
  await expect(page.getByRole('button', { name: '30 new' })).toBeVisible();
  expect(await firstRows()).toEqual(before);
  await expectAccessibleInBothSchemes(page);
  await page.getByRole('button', { name: '30 new' }).click();
  await expect(rows(page).first()).toContainText('late_');
  await page.keyboard.press('d');
  expect(await previewed(page, nixie)).toEqual([before[1].replace('shop/', '')]);

  await page.goto('/dead-letters');
  await filter(page, 'catgory:invalid_contract');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('Did you mean "category"?');
  await expect(rows(page)).toHaveCount(0);
  await page.getByRole('combobox', { name: 'Filter' }).fill('category:inv');
  await page.getByRole('option', { name: 'invalid_contract' }).click();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('table')).toHaveAttribute('aria-rowcount', '51');
  await page.getByRole('checkbox').nth(1).click();
  await page
    .getByRole('checkbox')
    .nth(5)
    .click({ modifiers: ['Shift'] });
  await expect(page.getByText('5 selected')).toBeVisible();
  await page.getByRole('button', { name: 'Select all 50 matching' }).click();
  await page.getByRole('button', { name: 'Discard', exact: true }).click();
  const chosen = await previewed(page, nixie);
  expect(chosen.map((id) => id.split('_')[0])).toEqual(Array(50).fill('bad'));

  await test.step('unticking after Select all keeps the rows that are not loaded', async () => {
    await page.goto('/dead-letters?q=status:503');
    await expect(rows(page).nth(19)).toBeVisible();
    const ids = (await rows(page).allTextContents()).map((text) => text.replace('shop/', ''));
    const box = (n) => page.getByRole('checkbox', { name: `Select ${ids[n]}`, exact: true });
    await box(0).click();
    await page.getByRole('button', { name: 'Select all 150 matching' }).click();
    await box(1).click();
    await expect(page.getByText('149 selected')).toBeVisible();
    await box(4).click({ modifiers: ['Shift'] });
    await box(2).click();
    await expect(page.getByText('147 selected')).toBeVisible();

    await page.getByRole('button', { name: 'Export' }).click();
    await page.getByRole('menuitem', { name: 'CSV' }).click();
    await expect(page.getByText('Exported 147 dead letters')).toBeVisible();
    await page.getByRole('button', { name: 'Discard', exact: true }).click();
    await expect(page.getByRole('dialog', { name: 'Discard 147 items' })).toBeVisible();
    const kept = await previewed(page, nixie);
    expect(kept).toHaveLength(147);
    expect(ids.filter((id) => !kept.includes(id))).toEqual([ids[1], ids[3], ids[4]]);
  });

  await test.step('a selection moves to another destination', async () => {
    await addOrders(nixie, receiver.url, { slug: 'billing' });
    await page.goto('/dead-letters?q=status:422');
    await page.getByRole('checkbox', { name: 'Select bad_47', exact: true }).click();
    await page.getByRole('button', { name: 'Move', exact: true }).click();
    await page.getByLabel('Move to').selectOption('billing');
    expect(await previewed(page, nixie)).toEqual(['bad_47']);
    await page.getByRole('button', { name: 'Move 1 item to billing' }).click();
    await expect
      .poll(async () => (await nixie.admin.get('/dead-letters?q=destination:billing')).body.items)
      .toMatchObject([{ event: { id: 'bad_47' }, state: 'open' }]);
  });
});

test('odd items open, and a link means the same in every time zone @slow', async ({
  page,
  nixie,
  receiver,
  openAs,
}) => {
  await addOrders(nixie, receiver.url);
  const operator = await nixie.person('operator');
  await signIn(page, operator);
  const failure = { status: 500, message: '<img src="/probe">' };
  const bodies = ['{"a":', 'null', '['.repeat(5000) + ']'.repeat(5000), ''];
  for (const [index, body] of bodies.entries()) {
    const id = await reportBody(nixie, `odd_${index}`, body, { failure });
    await page.goto(`/dead-letters?open=${id}`);
    await expect(shownBody(page)).toHaveText(body || 'The body is empty.');
    await expect(page.getByRole('group', { name: 'Error text' })).toContainText(failure.message);
    await expect(page.locator('img')).toHaveCount(0);
    await page.getByRole('button', { name: 'Discard', exact: true }).click();
    expect(await previewed(page, nixie)).toEqual([`odd_${index}`]);
  }

  // Berlin's clocks went back at 01:00 UTC, so both of these happened at 02:30 there.
  for (const [prefix, at] of [
    ['summer', '2025-10-26T00:30:00Z'],
    ['winter', '2025-10-26T01:30:00Z'],
  ]) {
    await report(nixie, prefix, 1, { status: 503, firstAttemptAt: at, lastAttemptAt: at });
  }
  const berlin = await openAs(operator, '/dead-letters', { timezoneId: 'Europe/Berlin' });
  await filter(berlin, 'after:1h');
  await expect(berlin.getByRole('combobox', { name: 'Filter' })).toHaveValue(/^after:\d{4}-.*Z$/);
  await test.step('a saved span stays relative, and a range says which time it means', async () => {
    const choose = async (menu, role, name) => {
      await berlin.getByRole('button', { name: menu, exact: true }).click();
      await berlin.getByRole(role, { name }).click();
    };
    await choose('Time', 'menuitemradio', 'Last 24 hours');
    await choose('Views', 'menuitem', 'Save this view');
    await expect(berlin.getByLabel('Query')).toHaveValue('after:24h');
    await berlin.getByRole('button', { name: 'Cancel' }).click();
    await choose('Time', 'menuitem', 'From and to');
    await berlin.getByLabel('From (local)').fill('2025-10-26T01:00');
    await berlin.getByLabel('To (local)').fill('2025-10-26T02:45');
    await berlin.getByRole('dialog').getByLabel('Time to filter by').selectOption('First failure');
    await expectAccessibleInBothSchemes(berlin);
    await berlin.getByRole('button', { name: 'Apply' }).click();
    await expect(berlin.getByRole('combobox', { name: 'Filter' })).toHaveValue(
      'first_after:2025-10-25T23:00:00Z first_before:2025-10-26T00:45:00Z',
    );
    await expect(rows(berlin)).toHaveText(['shop/summer_0']);
  });
  await filter(berlin, 'status:503 after:2025-10-26T02:45+02:00');
  await expect(rows(berlin)).toHaveText(['shop/winter_0']);
  await berlin.waitForURL(/status/);
  await page.goto(berlin.url());
  await expect(rows(page)).toHaveText(['shop/winter_0']);

  await rows(berlin).click();
  const details = berlin.getByRole('region', { name: 'Details' });
  await expect(details).toContainText('2025-10-26 02:30:00 GMT+1');
  await berlin.getByRole('button', { name: 'Account' }).click();
  await berlin.getByRole('menuitemradio', { name: 'UTC' }).click();
  await expect(details).toContainText('2025-10-26 01:30:00 UTC');

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Go to' }).fill('summer_0');
  await expect(page.getByRole('option', { selected: true })).toContainText('summer_0');
  await expectAccessibleInBothSchemes(page);
  await page.getByRole('option', { name: 'Search the list' }).click();
  await expect(rows(page)).toHaveText(['shop/summer_0']);
});

test('the filter bar suggests fields, takes pasted text, and says what it did not search', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  const bodies = [
    { ship: { countryCode: 'NO' } },
    { ship: { countryCode: 'SE' } },
    Array.from({ length: 4000 }, (_, n) => `w${n}`),
  ];
  const reports = bodies.map((body, n) => ({
    destination: 'orders',
    event: { source: 'shop', id: `e${n}`, body },
    failure: { message: `Request failed with status: 50${n}` },
  }));
  expect((await nixie.admin.post('/dead-letters', reports)).status).toBe(201);
  await signIn(page, await nixie.person('operator'));
  await page.goto('/dead-letters');

  await page.getByRole('combobox', { name: 'Filter' }).fill('body.country');
  await page.getByRole('option', { name: 'body.ship.countryCode:' }).click();
  await page.getByRole('option', { name: 'NO', exact: true }).click();
  await page.keyboard.press('Enter');
  await expect(rows(page)).toHaveText(['shop/e0']);

  await filter(page, 'state:open failed with status: 501');
  await page.getByRole('button', { name: 'Search for it as text' }).click();
  await expect(rows(page)).toHaveText(['shop/e1']);

  await filter(page, '-source:shpo -id:e0');
  await expect(page.getByText('leaves nothing out')).toHaveText(/^-source:shpo/);

  await reportBody(nixie, '-Nx8kQ2abc', '{}');
  await filter(page, '-Nx8kQ2abc');
  await page.getByRole('button', { name: 'Find that event' }).click();
  await expect(rows(page)).toHaveText(['shop/-Nx8kQ2abc']);

  await filter(page, 'w3999');
  await expect(page.getByText('Some items are only partly indexed')).toBeVisible();
  await expectAccessibleInBothSchemes(page);
});

test('on narrow screens, icons have tooltips and the state tabs take one row', async ({
  page,
  nixie,
}) => {
  await report(nixie, 'a', 1000, { status: 503 });
  await page.setViewportSize({ width: 1000, height: 800 });
  await signIn(page, nixie.admin, '/dead-letters');
  await page.getByRole('link', { name: 'Import' }).hover();
  await expect(page.getByRole('tooltip', { name: 'Import' })).toBeVisible();
  await page.getByRole('button', { name: 'Go to…' }).hover();
  await expect(page.getByRole('tooltip', { name: 'Go to…' })).toBeVisible();

  await page.setViewportSize({ width: 390, height: 800 });
  const tabs = page.getByRole('group', { name: 'State' }).getByRole('button');
  await expect(tabs.first()).toHaveText('Unfinished 1,000');
  const boxes = await tabs.evaluateAll((all) => {
    for (const tab of all) tab.lastElementChild.textContent = '888,888';
    return all.map((tab) => ({
      top: tab.getBoundingClientRect().top,
      isWhole: tab.getBoundingClientRect().right <= 390 && tab.scrollWidth <= tab.clientWidth,
    }));
  });
  expect(boxes).toEqual(Array(7).fill({ top: boxes[0].top, isWhole: true }));
});
