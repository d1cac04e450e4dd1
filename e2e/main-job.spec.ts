import type { Page } from '@playwright/test';
import { createCaller } from '@/test/support/client';
import { batchStatus, countLink, giveReason } from './batch-steps';
import { expect, signIn, test } from './support/fixtures';

const RATE = 4;

/** Spacing, key order, a huge integer and a trailing zero: parsing it would change each of them. */
function invoice(number: number, currency = 'EUR') {
  return `{"zz":${number}, "10":9007199254740993,"fee":2.50,"note":"naïve ✉","currency":"${currency}"}\r\n`;
}

const BROKEN = invoice(99, 'euros');
const CORRECTED = invoice(99, 'EUR');
const BINARY = Buffer.from([0x1f, 0x8b, 0x00, 0xff, 0xfe, 0x0d, 0x0a]);
const OTHERS = [...Array.from({ length: 12 }, (_, index) => Buffer.from(invoice(index))), BINARY];

function report(id: string, type: string, body: Buffer, status = 503, message = 'no upstream') {
  const event = { source: 'shop', id, type, bodyBase64: body.toString('base64') };
  return { destination: 'billing', event, failure: { status, message, attempts: 8 } };
}

async function search(page: Page, q: string) {
  await page.getByRole('navigation').getByRole('link', { name: 'Dead letters' }).click();
  await page.waitForURL((url) => url.pathname === '/dead-letters');
  await page.getByRole('combobox', { name: 'Filter' }).fill(q);
  await page.keyboard.press('Enter');
  await page.waitForURL((url) => url.searchParams.get('q') === q);
}

function actions(page: Page) {
  return page.getByRole('group', { name: 'Actions' });
}

async function approve(page: Page, title: string) {
  const request = page.getByRole('article').filter({ hasText: title });
  await request.getByRole('button', { name: 'Approve' }).click();
  await giveReason(page, 'Checked with billing', 'Approve');
  await expect(request).toBeHidden();
}

test('a failure is reported, corrected, approved, replayed at a pace and audited', async ({
  page,
  openAs,
  nixie,
  receiver,
}) => {
  const operator = await nixie.person('operator', 'payments');
  const owner = await nixie.person('owner', 'payments');
  const auditor = await nixie.person('auditor');
  const destination = await nixie.admin.post('/destinations', {
    slug: 'billing',
    kind: 'http',
    url: `${receiver.url}/invoices`,
    team: 'payments',
    sensitivity: 'customer_facing',
    // One at a time, so that a stall in this process cannot make paced requests look like a burst.
    concurrency: 1,
  });
  expect(destination.status).toBe(201);

  const staleId = await test.step('an application reports failures by API', async () => {
    const made = await nixie.admin.post('/tokens', { name: 'Shop', scopes: ['report'] });
    const reply = await createCaller(nixie.url, made.body.token).post('/dead-letters', [
      report('evt_stale', 'invoice.drafted', Buffer.from('{}')),
      report('evt_broken', 'invoice.paid', Buffer.from(BROKEN), 422, 'unknown currency'),
      ...OTHERS.map((body, index) => report(`evt_${index}`, 'invoice.paid', body)),
    ]);
    expect(reply.body.items.map(({ status }) => status)).toEqual(Array(15).fill('created'));
    return reply.body.items[0].id;
  });

  await test.step('an operator finds one and corrects it', async () => {
    await signIn(page, operator);
    await expect(page.getByRole('link', { name: /unknown currency/ }).first()).toBeVisible();
    await search(page, 'euros');
    await expect(page.getByRole('checkbox', { name: /^Select evt_/ })).toHaveCount(1);
    await page.getByRole('link', { name: 'evt_broken' }).click();
    await actions(page).getByRole('link', { name: 'Correct' }).click();

    const editor = page.getByRole('textbox', { name: 'Body' });
    await editor.getByText('"euros"').dblclick();
    await page.keyboard.type('EUR');
    await page.getByLabel('Reason').fill('Billing takes ISO codes');
    await page.getByRole('button', { name: /^Save/ }).click();
    await expect(page.getByText('Revision 1 is saved')).toBeVisible();
  });

  await test.step('the operator requests a replay of it with others', async () => {
    await search(page, 'type:invoice.paid');
    await page.getByRole('checkbox', { name: 'Select evt_broken' }).click();
    await page.getByRole('button', { name: 'Select all 14 matching' }).click();
    const selection = page.getByRole('group', { name: 'Selection' });
    await selection.getByRole('button', { name: 'Replay' }).click();
    await giveReason(page, 'Billing is back', 'Preview');

    await expect(page.getByRole('heading', { name: '14 items will be sent' })).toBeVisible();
    await page.getByLabel('Top rate per second').fill(String(RATE));
    await page.getByRole('button', { name: 'Request approval' }).click();
    await expect(batchStatus(page)).toHaveText('Awaiting approval');
    await expect(page.getByRole('button', { name: 'Approve', exact: true })).toBeDisabled();
  });
  const replayPath = new URL(page.url()).pathname;

  const ownerPage = await openAs(owner, '/approvals');
  await test.step('an owner sees the diff and the pace, and approves', async () => {
    const request = ownerPage.getByRole('article');
    await expect(request).toContainText('Billing is back');
    await expect(request).toContainText(`Up to ${RATE}/s`);
    await expect(request.getByRole('group', { name: 'Changes to the body' })).toContainText(
      /"euros".*"EUR"/s,
    );
    expect(receiver.requests).toEqual([]);
    await approve(ownerPage, 'Replay 14 items');
  });

  await test.step('the receiver gets the exact bytes at the chosen rate', async () => {
    await expect(batchStatus(page)).toHaveText('Finished');
    await expect(countLink(page, '14 Accepted')).toBeVisible();
    const sorted = (bodies: Buffer[]) => bodies.map((body) => body.toString('hex')).sort();
    expect(sorted(receiver.requests.map(({ body }) => body))).toEqual(
      sorted([Buffer.from(CORRECTED), ...OTHERS]),
    );

    // A slow machine only spreads the requests further, so neither bound depends on its speed.
    const { startedAt } = (await operator.get(replayPath)).body;
    const times = receiver.requests.map(({ at }) => at);
    expect(times.at(-1) - Date.parse(startedAt)).toBeGreaterThan((12 * 1000) / RATE);
    for (const start of times) {
      const inOneSecond = times.filter((at) => at >= start && at < start + 1000);
      expect(inOneSecond.length).toBeLessThanOrEqual(RATE + 2);
    }
  });

  await test.step('another item is discarded, and restored', async () => {
    const state = async () => (await operator.get(`/dead-letters/${staleId}`)).body.state;
    await page.goto(`/dead-letters/${staleId}`);
    await actions(page).getByRole('button', { name: 'Discard' }).click();
    await giveReason(page, 'Only a draft', 'Preview');
    await page.getByRole('button', { name: 'Request approval' }).click();
    await approve(ownerPage, 'Discard 1 item');
    await expect(countLink(page, '1 Applied')).toBeVisible();
    expect(await state()).toBe('discarded');

    await page.getByRole('button', { name: 'Restore 1 item' }).click();
    await giveReason(page, 'Finance wants drafts too', 'Preview');
    await expect(page.getByRole('heading', { name: '1 item will be restored' })).toBeVisible();
    await page.getByRole('button', { name: 'Restore 1 item' }).click();
    await expect(batchStatus(page)).toHaveText('Finished');
    expect(await state()).toBe('open');
    expect(receiver.requests).toHaveLength(14);
  });

  await test.step('an auditor sees it all', async () => {
    await signIn(page, auditor, '/audit');
    await expect(page.getByRole('main').getByRole('listitem')).toContainText([
      /Sample Operator started the restor.*Finance wants drafts too/,
      /Sample Owner approved the discard.*Checked with billing/,
      /Sample Operator asked for approval of the discard.*Only a draft/,
      /Nixie finished the replay of 14/,
      /Sample Owner approved the replay of 14.*Checked with billing/,
      /Sample Operator asked for approval of the replay of 14.*Billing is back/,
      /Sample Operator corrected the body.*Billing takes ISO codes/,
    ]);
    await page.goto(replayPath);
    await expect(page.getByText('Approved by Sample Owner')).toBeVisible();
  });

  await test.step('and can change nothing', async () => {
    await page.goto(`/dead-letters/${staleId}`);
    for (const name of ['Replay', 'Correct', 'Discard', 'Resolve']) {
      await expect(actions(page).getByRole('button', { name })).toBeDisabled();
    }
    const refusals = [
      await auditor.post('/batches', { action: 'discard', ids: [staleId], reason: 'Tidy' }),
      await auditor.post(`/dead-letters/${staleId}/revisions`, {
        baseRevision: 0,
        reason: 'Tidy',
        body: '[]',
      }),
      await auditor.patch('/destinations/billing', { maxRatePerSecond: 1 }),
    ];
    expect(refusals.map(({ status }) => status)).toEqual([403, 403, 403]);
  });
});
