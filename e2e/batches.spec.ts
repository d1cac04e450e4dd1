import {
  batchStatus,
  countLink,
  expectAccessibleInBothSchemes,
  giveReason,
  press,
  unfoldPace,
} from './batch-steps';
import { expect, signIn, test, type Nixie, type Person } from './support/fixtures';

const PHONE = { viewport: { width: 390, height: 844 } };

async function addDestination(nixie: Nixie, slug: string, url: string, settings = {}) {
  const destination = { slug, kind: 'http', url, team: 'default', ...settings };
  expect((await nixie.admin.post('/destinations', destination)).status).toBe(201);
}

async function report(nixie: Nixie, destination: string, count: number, prefix = 'evt') {
  const reports = Array.from({ length: count }, (_, index) => ({
    destination,
    event: { source: 'shop', id: `${prefix}_${index}`, body: { centre: 'old', iban: 'NL00TEST' } },
    failure: { status: 503, message: 'no healthy upstream' },
  }));
  const { body } = await nixie.admin.post('/dead-letters', reports);
  return body.items.map(({ id }) => id);
}

async function draft(who: Person, input: object) {
  const reply = await who.post('/batches', { action: 'replay', reason: 'It is back', ...input });
  expect(reply.status, reply.bytes.toString()).toBe(201);
  return reply.body.id;
}

async function request(who: Person, input: object) {
  const id = await draft(who, input);
  expect((await who.post(`/batches/${id}/submit`)).status).toBe(200);
  return id;
}

test('a replay is previewed, brakes by itself, and is resumed, paused, slowed and cancelled', async ({
  page,
  nixie,
  receiver,
}) => {
  const operator = await nixie.person('operator');
  await addDestination(nixie, 'orders', receiver.url, { retry: { maxAttempts: 1 } });
  const ids = await report(nixie, 'orders', 401);
  await request(operator, { action: 'discard', ids: ids.slice(-1) });
  const id = await draft(operator, { q: 'destination:orders' });
  await report(nixie, 'orders', 15, 'late');
  const read = async () => (await operator.get(`/batches/${id}`)).body;

  await test.step('the preview says what will happen, and takes no mistyped pace', async () => {
    await signIn(page, operator, `/batches/${id}`);
    await expect(page.getByRole('heading', { name: '400 items will be sent' })).toBeVisible();
    await expect(page.getByRole('region', { name: '1 left out' })).toContainText('discarded');
    await expect(page.getByRole('link', { name: '15 items arrived' })).toBeVisible();
    await expect(page.getByLabel('Reason')).toBeFocused();
    await page.getByLabel('Top rate per second').fill('fast');
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(page.getByRole('button', { name: 'Replay 400 items' })).toBeDisabled();
    await expectAccessibleInBothSchemes(page);

    await page.getByLabel('Top rate per second').fill('2');
    await unfoldPace(page);
    await page.getByLabel('Canary').fill('3');
    await page.getByLabel('Ramp up to the top rate').click();
    await expect(page.getByText(/Takes about 3 min/)).toBeVisible();
  });

  await test.step('a failed canary pauses it, and the page says why', async () => {
    receiver.respond(() => ({ status: 503 }));
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(batchStatus(page)).toHaveText('Paused');
    await expect(page.getByText('Paused: 3 of 3 in the canary failed')).toBeVisible();
    await expect(countLink(page, '397 Waiting')).toBeVisible();
    expect(receiver.requests).toHaveLength(3);
    await expectAccessibleInBothSchemes(page);
  });

  await test.step('its items and the home page say so too, and lead back to it', async () => {
    await page.keyboard.press('j');
    await page.keyboard.press('Enter');
    await expect(page).toHaveURL(/dead-letters/);
    await page.goto(`/dead-letters/${ids[399]}`);
    await expect(page.getByText('That batch is paused')).toBeVisible();
    await page.getByRole('navigation').getByRole('link', { name: 'Triage' }).click();
    await page.getByRole('link', { name: '1 replay paused' }).click();
    await expect(page).toHaveURL(`/batches/${id}`);
  });

  await test.step('it is resumed, paused by hand and slowed', async () => {
    receiver.respond(() => ({ status: 200 }));
    await expect(batchStatus(page)).toHaveText('Paused');
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(countLink(page, '\\d+ Accepted')).toBeVisible();
    await page.keyboard.press('ControlOrMeta+.');
    await expect(batchStatus(page)).toHaveText('Paused');
    await press(page, 'Change rate');
    await page.getByLabel('Top rate per second').fill('1');
    await press(page, 'Change rate');
    await expect(page.getByRole('dialog')).toBeHidden();
    await press(page, 'Resume');
    await expect(page.getByText('Steady, 1/s')).toBeVisible();
    await expect(page.getByRole('region', { name: 'History' }).getByRole('listitem')).toHaveText([
      /^Requested by/,
      /^Started/,
      /^Paused automatically/,
      /^Resumed by/,
      /^Paused by/,
      /^Top rate changed from 2\/s to 1\/s by/,
      /^Resumed by/,
    ]);
  });

  await test.step('the list shows its progress, and a paused destination is explained', async () => {
    await page.goto('/batches?view=active');
    await expect(page.getByRole('progressbar')).toHaveAttribute('aria-valuetext', /3 failed/);
    await expectAccessibleInBothSchemes(page);
    await nixie.admin.post('/destinations/orders/pause');
    await page.getByRole('link', { name: 'Replay 400 items' }).click();
    await expect(page.getByText('The destination orders is paused')).toBeVisible();
  });

  await test.step('once cancelled, its counts match what the receiver got', async () => {
    await press(page, 'Cancel batch');
    await giveReason(page, 'Enough for tonight', 'Cancel batch');
    await expect(page.getByText(/^Cancelled by .+: Enough for tonight$/)).toBeVisible();
    await expect.poll(async () => (await read()).counts.waiting).toBe(0);
    const sent = receiver.requests.length;
    await expect(countLink(page, `${sent - 3} Accepted`)).toBeVisible();
    await expect(countLink(page, `${400 - sent} Skipped`)).toBeVisible();

    await countLink(page, '3 Failed').click();
    await expect(page.getByRole('checkbox', { name: /^Select evt_/ })).toHaveCount(3);
  });
});

test('an owner rejects one request and approves another on a phone; a higher rate voids it', async ({
  page,
  openAs,
  nixie,
  receiver,
}) => {
  const operator = await nixie.person('operator');
  const settings = { sensitivity: 'financial', visiblePaths: ['/centre'] };
  await addDestination(nixie, 'ledger', receiver.url, settings);
  const [unwanted, corrected, ...rest] = await report(nixie, 'ledger', 20);
  const patch = [{ op: 'replace', path: '/centre', value: 'CC-4420' }];
  const revision = { baseRevision: 0, reason: 'The old one is closed', patch };
  await operator.post(`/dead-letters/${corrected}/revisions`, revision);
  await operator.post(`/dead-letters/${rest[0]}/revisions`, {
    ...revision,
    patch: [...patch, { op: 'replace', path: '/iban', value: 'NL99OTHER' }],
  });
  const rejectedId = await request(operator, { action: 'discard', ids: [unwanted] });
  const pace = { ratePerSecond: 0.1 };
  const approvedId = await request(operator, { ids: [corrected, ...rest], pace });

  await signIn(page, operator, '/approvals');
  await expect(page.getByRole('heading', { name: 'Waiting for others (2)' })).toBeVisible();
  await page.getByRole('link', { name: /Replay 19 items/ }).click();
  await expect(page.getByText('Nobody can approve this')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Approve', exact: true })).toBeDisabled();

  const phone = await openAs(await nixie.person('owner'), '/approvals', PHONE);
  const card = (id: string) => phone.getByRole('article', { name: `Batch ${id}` });
  await expect(card(approvedId)).toContainText('CC-4420');
  await expect(card(approvedId)).not.toContainText(/NL00TEST|NL99OTHER/);
  await expect(phone.getByRole('list', { name: 'Changed paths' }).getByRole('listitem')).toHaveText(
    ['/iban Hidden changed in 1 of 2 items Open it', '/centre changed in all 2 items Open one'],
  );
  const { x, width } = await card(approvedId).boundingBox();
  expect(x + width).toBeLessThanOrEqual(390);
  await expectAccessibleInBothSchemes(phone);

  await card(rejectedId).getByRole('button', { name: 'Reject' }).click();
  await giveReason(phone, ' ', 'Reject');
  await expect(phone.getByText('Must not be empty')).toBeVisible();
  await giveReason(phone, 'We still owe this one', 'Reject');
  await expect(card(rejectedId)).toBeHidden();
  expect(receiver.requests).toHaveLength(0);

  await card(approvedId).getByRole('button', { name: 'Approve' }).click();
  await giveReason(phone, '', 'Approve');
  await expect(phone.getByText('Nothing waits for you')).toBeVisible();
  await receiver.waitFor(1);

  await expect(batchStatus(page)).toHaveText('Running');
  await press(page, 'Change rate');
  await page.getByLabel('Top rate per second').fill('5');
  await expect(page.getByText('Going above 0.1/s voids the approval')).toBeVisible();
  await press(page, 'Void the batch');
  await expect(batchStatus(page)).toHaveText('Voided');

  await page.goto(`/batches/${rejectedId}`);
  await expect(page.getByText(/^Rejected by .+: We still owe this one$/)).toBeVisible();
});

test('a warning opens its items and leaves them out; a dialog outlives its request', async ({
  page,
  openAs,
  nixie,
  receiver,
}) => {
  const [operator, owner] = [await nixie.person('operator'), await nixie.person('owner')];
  await addDestination(nixie, 'mail', receiver.url, { sensitivity: 'customer_facing' });
  const [other] = await report(nixie, 'mail', 3);
  const event = { source: 'shop', id: 'evt_doubtful', body: {} };
  await nixie.admin.post('/dead-letters', [
    { destination: 'mail', event, failure: { category: 'outcome_unknown' } },
  ]);
  const rejectedId = await request(operator, { ids: [other] });
  const id = await draft(operator, { q: 'destination:mail' });

  await signIn(page, operator, `/batches/${id}`);
  await expect(page.getByLabel('Reason')).toBeFocused();
  await page.getByLabel('Reason').fill('All but the doubtful one');
  await page.getByRole('list', { name: 'Warnings' }).getByRole('link', { name: '1 item' }).click();
  await expect(page.getByRole('checkbox', { name: /^Select evt_/ })).toHaveAccessibleName(
    /evt_doubtful/,
  );
  await page.goBack();
  await press(page, 'Leave it out');
  await expect(page.getByRole('heading', { name: '2 of 3 items will be sent' })).toBeVisible();
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(page.getByRole('blockquote')).toHaveText('All but the doubtful one');

  const approver = await openAs(owner, `/batches/${rejectedId}`);
  const dialog = approver.getByRole('dialog');
  await press(approver, 'Approve');
  await owner.post(`/batches/${rejectedId}/reject`, { reason: 'Sent by hand' });
  await dialog.getByLabel('Reason').fill('Looks right');
  await approver.keyboard.press('ControlOrMeta+Enter');
  await expect(dialog).toContainText(/Rejected by .+: Sent by hand/);
  await expect(dialog.getByLabel('Reason')).toHaveValue('Looks right');
  await expect(dialog.getByRole('button', { name: 'Approve' })).toBeDisabled();

  await dialog.getByLabel('Reason').clear();
  await approver.goto(`/batches/${id}`);
  await approver.route('**/approve', async (route) => {
    await owner.post(`/batches/${id}/approve`, route.request().postDataJSON());
    await route.abort();
  });
  await press(approver, 'Approve');
  await giveReason(approver, 'Go ahead', 'Approve');
  await expect(dialog).toContainText(/No reply came.*Approved by/);
  await expect(batchStatus(page)).toHaveText('Finished');
  expect(receiver.requests).toHaveLength(2);
});

test.describe('the demo @demo', () => {
  test('one click signs in; the receiver can be broken; a wide selection is split', async ({
    page,
  }) => {
    await page.goto('/approvals');
    await page.getByRole('button', { name: /Sample Owner/ }).click();
    await expect(page.getByRole('article')).toContainText('CC-4420');

    await press(page, 'Demo guide');
    await press(page, 'Break and mend');
    await page.getByRole('switch', { name: 'Ledger is working' }).click();
    await expect(page.getByRole('switch', { name: 'Ledger is working' })).not.toBeChecked();
    await expectAccessibleInBothSchemes(page);
    await page.keyboard.press('Escape');

    await page.getByRole('link', { name: 'Replay 1 item to ledger' }).click();
    await expect(batchStatus(page)).toHaveText('Awaiting approval');
    await press(page, 'Approve');
    await giveReason(page, '', 'Approve');
    await expect(countLink(page, '1 Unknown')).toBeVisible();

    await page.goto('/dead-letters?q=state:open+category:invalid_contract+-destination:billing');
    await page.getByRole('checkbox', { name: 'Select the rows shown' }).click();
    const selection = page.getByRole('group', { name: 'Selection' });
    await selection.getByRole('button', { name: 'Discard' }).click();
    await giveReason(page, 'Beyond repair', 'Preview');
    await page.getByRole('link', { name: 'Preview fulfilment' }).click();
    await press(page, 'Discard 9 items');
    await expect(countLink(page, '9 Applied')).toBeVisible();
    const parts = page.getByRole('navigation', { name: 'Parts of this selection' });
    await parts.getByRole('link', { name: /search-index/ }).click();
    await expect(page.getByRole('heading', { name: '5 items will be discarded' })).toBeVisible();
  });
});
