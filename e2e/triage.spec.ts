import { expectAccessibleInBothSchemes, giveReason, press } from './batch-steps';
import { addOrders } from './console-steps';
import { unfold } from './form-steps';
import { groupRow } from './incident-steps';
import { expect, signIn, test, type Nixie } from './support/fixtures';

function failure(id: string, event = {}, details = {}) {
  return {
    destination: 'orders',
    event: { source: 'shop', id, ...event },
    failure: { status: 503, ...details },
  };
}

async function report(nixie: Nixie, ...reports: object[]) {
  expect((await nixie.admin.post('/dead-letters', reports)).status).toBe(201);
}

test('a group is snoozed, split by type, and comes back without moving a row @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  const operator = await nixie.person('operator');
  const refused = { status: 422, message: 'order ord_81 has no <b>amount</b>' };
  await report(
    nixie,
    ...['paid', 'paid', 'made', undefined].map((type, n) => failure(`e${n}`, { type })),
    failure('bad', {}, refused),
  );
  await signIn(page, operator);

  await test.step('a contract group warns, refuses a bad link, and is snoozed', async () => {
    await groupRow(page, '422').getByRole('link', { name: '422' }).click();
    await expect(page.getByText('An unchanged replay will fail')).toBeVisible();
    await expect(page.getByRole('region', { name: 'Why these are one group' })).toContainText(
      'ord_81 → <n>',
    );
    await press(page, 'Edit links');
    await page.getByLabel('Runbook').fill('javascript:alert(1)');
    await press(page, 'Save links');
    await expect(page.getByText('Use a link that starts with http')).toBeVisible();
    await expectAccessibleInBothSchemes(page);
    await press(page, 'Cancel');
    await press(page, 'Close without saving');
    await press(page, 'Snooze');
    await expectAccessibleInBothSchemes(page);
    await press(page, '4 hours');
    await expect(page.getByText('Snoozed, wakes in')).toBeVisible();

    await page.goto('/');
    await expect(page.getByRole('heading', { name: '5 open dead letters' })).toBeVisible();
    await expect(page.getByRole('region', { name: 'Summary' })).toContainText(
      /2 groups still arriving.*1 open item is in 1 snoozed group, which is still arriving/,
    );
    await expect(groupRow(page, '422')).toHaveCount(0);
    await press(page, 'Snoozed (1)');
    await expect(groupRow(page, '422')).toContainText('Snoozed');
    await page.keyboard.press('j');
    await page.keyboard.press('e');
    await expect(page).toHaveURL(/\/correct\?q=group/);
  });

  await test.step('by event type, a key reaches only that part', async () => {
    await page.goto('/?by=type');
    await expect(page.getByRole('region', { name: 'No event type' })).toContainText('1 open');
    await expectAccessibleInBothSchemes(page);
    await page.keyboard.press('j');
    await page.keyboard.press('d');
    await giveReason(page, 'Paid by hand', 'Preview');
    await expect(page.getByRole('heading', { name: '2 items will be discarded' })).toBeVisible();
  });

  await test.step('an emptied group keeps its place, and a new one waits', async () => {
    await report(nixie, failure('slow', {}, { status: 429 }));
    await page.goto('/');
    const rows = page.getByRole('region', { name: 'Temporary' }).getByRole('listitem');
    await expect(rows).toHaveText([/^503/, /^429/]);
    const place = await rows.last().boundingBox();
    const replay = await operator.post('/batches', {
      action: 'replay',
      reason: 'Up',
      q: 'status:503',
    });
    await operator.post(`/batches/${replay.body.id}/submit`);
    await expect(rows.first()).toContainText('No longer in this view');
    await report(nixie, failure('again'), failure('new', {}, { status: 500 }));
    await expect(rows.first()).toContainText('Came back');
    await expect(page.getByRole('button', { name: '1 new group' })).toBeVisible();
    expect(await rows.last().boundingBox()).toEqual(place);
    await press(page, '1 new group');
    await expect(rows).toHaveCount(3);
  });
});

test('a rule routes an item, which is overdue, noted, assigned and kept in a view', async ({
  page,
  nixie,
  receiver,
  openAs,
}) => {
  await addOrders(nixie, receiver.url);
  const operator = await nixie.person('operator', 'refunds');
  await signIn(page, nixie.admin, '/settings/destinations/orders');
  await unfold(page, 'Ownership');
  await press(page, 'Add a rule');
  await page.getByLabel('Owner by rule 1').selectOption('refunds');
  await page.getByLabel('Response time, in hours').fill('1.5');
  await press(page, 'Save changes');
  await expect(page.getByLabel('Event type of rule 1')).toBeFocused();
  await expectAccessibleInBothSchemes(page);
  await page.getByLabel('Event type of rule 1').fill('refund.*');
  await press(page, 'Save changes');
  await expect(page.getByText('Saved orders')).toBeVisible();

  const hoursAgo = (hours: number) => ({
    firstAttemptAt: new Date(Date.now() - hours * 3_600_000).toISOString(),
  });
  await report(
    nixie,
    failure('late', { type: 'refund.made' }, hoursAgo(2)),
    failure('recent', { type: 'refund.made' }, hoursAgo(1)),
    failure('theirs', { type: 'order.made' }, hoursAgo(2)),
  );

  const theirs = await openAs(operator, '/');
  const rows = theirs.getByRole('table', { name: 'Dead letters' }).getByRole('link');
  await theirs.getByRole('link', { name: '1 overdue' }).click();
  await expect(rows).toHaveText(['shop/late']);
  await rows.click();
  const panel = theirs.getByRole('complementary');
  await expect(panel).toContainText('Overdue');
  await theirs.keyboard.press('a');
  await theirs.getByRole('option', { name: /\(me\)/ }).click();
  await panel.getByRole('textbox', { name: 'Note' }).fill('Support is <b>asking</b>');
  await press(theirs, 'Add note');
  await expect(panel.getByRole('listitem').last()).toContainText(
    /wrote a note.*Support is <b>asking/,
  );

  await press(theirs, 'Views');
  await theirs.getByRole('menuitem', { name: 'Save this view' }).click();
  await theirs.getByRole('dialog').getByLabel('Name').fill('My late refunds');
  await theirs.getByLabel('Query').fill('assignee:me is:overdue');
  await theirs.getByLabel('Who sees it').selectOption('refunds');
  await expectAccessibleInBothSchemes(theirs);
  await press(theirs, 'Save view');
  await press(theirs, 'Views');
  await theirs.getByRole('menuitem', { name: 'My late refunds' }).click();
  await expect(theirs.getByRole('combobox', { name: 'Filter' })).toHaveValue(
    /^assignee:me is:overdue/,
  );
  await expect(rows).toHaveText(['shop/late']);

  await page.goto('/dead-letters');
  await press(page, 'Views');
  await page.getByRole('menuitem', { name: 'Manage views' }).click();
  await expectAccessibleInBothSchemes(page);
  await press(page, 'Remove My late refunds');
  await expect(page.getByText('There are none.')).toBeVisible();
});

test('a trace is folded to its cause, and a mute group is explained, split and merged', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  const trace =
    'org.springframework.ListenerExecutionFailedException: Listener failed\n\tat org.springframework.Container.run(Container.java:29)\n' +
    'Caused by: java.lang.IllegalStateException: cart is closed\n\tat com.example.Shop.on(Shop.java:12)';
  const orders = (name: string, message: string | undefined, countryOf: (n: number) => string) =>
    Array.from({ length: 20 }, (_, n) =>
      failure(`${name}${n}`, { body: { country: countryOf(n) } }, { status: undefined, message }),
    );
  await report(
    nixie,
    ...orders('thrown', trace, () => 'SE'),
    ...orders('mute', undefined, (n) => (n < 2 ? 'SE' : 'NO')),
  );
  await signIn(page, await nixie.person('operator'));

  await groupRow(page, 'cart is closed').getByRole('link', { name: 'cart is closed' }).click();
  await page.getByRole('link', { name: 'Latest error' }).click();
  const chain = page.getByRole('list', { name: 'Exceptions' });
  await expect(chain.getByText('Shop.on(Shop.java:12)')).toBeVisible();
  await expect(chain.getByText('Container.run')).toBeHidden();
  await chain.getByText('1 library frame').click();
  await expect(chain.getByText('Container.run')).toBeVisible();

  await page.goto('/');
  await groupRow(page, 'No error text').getByRole('link', { name: 'No error text' }).click();
  await expect(page.getByRole('region', { name: 'What these have in common' })).toContainText(
    '90% have body.country = NO, against none elsewhere',
  );
  await press(page, 'Split off');
  await page.getByRole('link', { name: 'No error text · body.country = NO 18 open' }).click();
  await expect(page.getByText('It was split from')).toBeVisible();
  await press(page, 'Regroup');
  await page.getByRole('menuitem', { name: 'Merge into another group' }).click();
  await expect(page.getByRole('dialog').getByLabel('Group')).toContainText(
    'which it was split from',
  );
  await expectAccessibleInBothSchemes(page);
  await press(page, 'Merge');
  await expect(page.getByRole('link', { name: '20 open' })).toBeVisible();

  await test.step('a group with nowhere to go offers no replay, and follows its arrivals', async () => {
    const stray = (id: string) => ({ ...failure(id), destination: 'stray' });
    await report(nixie, stray('first'));
    const [{ id }] = (await nixie.admin.get('/groups?q=destination:stray')).body.items;
    await page.mouse.move(0, 0);
    await page.goto(`/groups/${id}`);
    const actions = page.getByRole('group', { name: 'Actions' });
    await expect(actions.getByRole('button').first()).toHaveText('Complete the destination');
    await expect(actions.getByRole('button', { name: 'Replay' })).toBeDisabled();
    const latest = page.getByRole('table', { name: 'Latest items' }).getByRole('link');
    await expect(latest).toHaveText(['first']);
    await report(nixie, stray('second'));
    await expect(latest).toHaveText(['second', 'first']);
  });
});
