import { readFileSync, writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { createCaller } from '@/test/support/client';
import { spawnNixie } from '@/test/support/process';
import { batchStatus, countLink, expectAccessibleInBothSchemes, giveReason } from './batch-steps';
import { retype, shownBody } from './console-steps';
import { unfold } from './form-steps';
import { read } from './incident-steps';
import { expect, signIn, test } from './support/fixtures';

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
const IBAN = 'NL00TEST0123456789';
const EVENT = { source: 'payments', id: 'evt_7f3a' };
const REFUND = `{"reference":"RF-20417", "amount_minor":1840000,"currency":"EUR","cost_centre":"CC-4410","fee":2.50,"payee":{"name":"Sample Customer","iban":"${IBAN}"}}\n`;
const MONTHS_MS = 150 * 86_400_000;

function report(id: string, body: string, failure: object) {
  return { destination: 'ledger', event: { ...EVENT, id, type: 'refund.approved', body }, failure };
}

function record(page: Page, text: string) {
  return page.getByRole('listitem').filter({ hasText: text });
}

test('a large refund is corrected, approved on a phone and confirmed, and months later accounted for @slow', async ({
  page,
  openAs,
  nixie,
  receiver,
}, testInfo) => {
  test.slow();
  const { admin } = nixie;
  const operator = await nixie.person('operator', 'payments');
  const owner = await nixie.person('owner', 'payments');
  const auditor = await nixie.person('auditor', 'payments');
  const ledger = { slug: 'ledger', url: receiver.url, team: 'payments', completion: 'callback' };
  const visiblePaths = ['/reference', '/cost_centre'];
  await admin.post('/destinations', { ...ledger, idempotent: false, visiblePaths });
  receiver.respond(() => ({ status: 202 }));

  await test.step('an admin makes refunds financial, and says where their amount is', async () => {
    await signIn(page, admin, '/settings/destinations/ledger');
    await unfold(page, 'Masks and approval', 'Impact');
    await page.getByRole('button', { name: 'Add a stricter type' }).click();
    await page.getByLabel('Stricter event type 1').fill('refund.*');
    await page.getByLabel('Path of the amount').fill('/amount_minor');
    await page.getByLabel('Amounts are in').selectOption('minor');
    await page.getByLabel('Currency').fill('/currency');
    await page.getByRole('button', { name: 'Make them visible' }).click();
    await page.getByRole('button', { name: 'Save changes' }).click();
    await expect(page.getByText('Saved ledger')).toBeVisible();
  });

  const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();
  const refusal = { status: 422, message: `cost centre CC-4410 is closed (payee ${IBAN})` };
  const timeout = { category: 'outcome_unknown', message: 'timed out after 30000ms' };
  const reported = await admin.post('/dead-letters', [
    report(EVENT.id, REFUND, { ...timeout, lastAttemptAt: ago(20) }),
    report(EVENT.id, REFUND, { ...refusal, lastAttemptAt: ago(8) }),
    report('evt_9c1d', REFUND.replace('20417', '20418'), refusal),
  ]);
  const [{ id }] = reported.body.items;

  await test.step('the operator finds it by its reference, and reveals it with a reason', async () => {
    await signIn(page, operator, '/dead-letters');
    await page.getByRole('combobox', { name: 'Filter' }).fill('RF-20417');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('checkbox', { name: /^Select evt_/ })).toHaveCount(1);
    await page.getByRole('link', { name: EVENT.id }).click();
    await expect(shownBody(page)).toContainText('CC-4410');
    expect(await page.content()).not.toContain(IBAN);
    await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(
      /Outcome unknown.*timed out after 30000ms/s,
    );
    await page.getByRole('button', { name: 'Reveal' }).click();
    await giveReason(page, `Ticket 881 names ${IBAN}`, 'Reveal');
    await expect(shownBody(page)).toContainText(IBAN);
  });

  await test.step('changes only the cost centre, and asks for a replay', async () => {
    const actions = page.getByRole('group', { name: 'Actions' });
    await actions.getByRole('link', { name: 'Correct' }).click();
    await retype(page, 'CC-4410', 'CC-4420');
    await page.getByLabel('Reason').fill('Finance moved refunds to the new centre');
    await page.getByRole('button', { name: 'Save revision 1' }).click();
    await page.getByRole('link', { name: 'Back to the dead letter' }).click();
    await actions.getByRole('button', { name: 'Replay' }).click();
    await giveReason(page, 'The ledger has no entry for RF-20417', 'Preview');
    await expect(page.getByRole('group', { name: 'Impact' })).toHaveText('EUR 18,400.00 in 1 item');
    await page.getByRole('button', { name: 'Request approval' }).click();
    await expect(batchStatus(page)).toHaveText('Awaiting approval');
  });

  await test.step('the owner sees the diff, the amount and the unknown attempt on a phone', async () => {
    const phone = await openAs(owner, '/approvals', PHONE);
    const request = phone.getByRole('article');
    await expect(request.getByRole('group', { name: 'Impact' })).toContainText('EUR 18,400.00');
    await expect(request.getByRole('group', { name: 'Changes to the body' })).toContainText(
      /CC-4410.*CC-4420/s,
    );
    await expect(request).toContainText('1 item had an attempt with an unknown outcome');
    await expect(request).toContainText(/Up to 25\/s.*Expiresin 3d/s);
    expect(await phone.content()).not.toContain(IBAN);
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await expectAccessibleInBothSchemes(phone);
    expect(receiver.requests).toEqual([]);

    await request.getByRole('button', { name: 'Approve' }).tap();
    await expect(phone.getByRole('dialog')).toContainText(
      '1 item worth EUR 18,400.00 will be sent',
    );
    await giveReason(phone, 'Checked against the statement', 'Approve');
    await expect(phone.getByText('Nothing waits for you')).toBeVisible();
    await phone.close();
  });

  await test.step('it is sent once, and closes on the ledger’s confirmation', async () => {
    await expect(countLink(page, '1 Unconfirmed')).toBeVisible();
    const grant = { name: 'Ledger', scopes: ['confirm'], destination: 'ledger' };
    const { token } = (await admin.post('/tokens', grant)).body;
    const confirmation = { destination: 'ledger', event: EVENT, outcome: 'processed' };
    await createCaller(nixie.url, token).post('/confirmations', confirmation);
    await expect(batchStatus(page)).toHaveText('Finished');
    await expect(page.getByRole('group', { name: 'Impact' })).toContainText('EUR 18,400.00');
    expect(await read(page, `/dead-letters/${id}`)).toMatchObject({ resolution: 'confirmed' });
    expect(receiver.requests.map(({ body }) => body.toString())).toEqual([
      REFUND.replace('CC-4410', 'CC-4420'),
    ]);
  });

  await test.step('months pass: the operator leaves, and the policy changes', async () => {
    await page.goto('about:blank');
    await nixie.restart({ aheadMs: MONTHS_MS });
    const changes = [
      await admin.patch(`/users/${operator.id}`, { disabled: true, roles: [] }),
      await admin.patch(`/users/${owner.id}`, { roles: [{ role: 'viewer' }] }),
      await admin.patch('/destinations/ledger', { sensitivity: 'financial', approvalsRequired: 2 }),
    ];
    expect(changes.map(({ status }) => status)).toEqual([200, 200, 200]);
  });

  await test.step('an auditor sees who did what, with the roles and policy of the time', async () => {
    await signIn(page, auditor, `/audit?deadLetterId=${id}`);
    for (const deed of ['revealed the payload', 'corrected the body', 'asked for approval']) {
      await expect(record(page, `Sample Operator ${deed}`)).toContainText(
        'As operator in payments',
      );
    }
    await expect(record(page, 'revealed the payload')).toContainText('Ticket 881 names [hidden]');
    const approval = record(page, 'Sample Owner approved');
    await expect(approval).toContainText('As owner in payments');
    await approval.getByRole('button', { name: /^Details/ }).click();
    const policy = page.getByRole('list', { name: 'The policy of ledger at the time' });
    await expect(policy).toContainText(/Sensitivity: standard.*refund\.\*.*: 1/);
  });

  await test.step('and takes away evidence that verifies offline', async () => {
    const { publicKey } = await read(page, '/audit/status');
    await page.getByRole('button', { name: 'Export' }).click();
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download bundle' }).click();
    const file = testInfo.outputPath('refund.jsonl');
    await (await download).saveAs(file);
    const bundle = readFileSync(file, 'utf8');
    expect(bundle).toContain('Checked against the statement');
    expect(bundle).not.toContain(IBAN);

    // It is told of no server.
    const verify = () => spawnNixie({ args: ['audit', 'verify', file, '--key', publicKey] }).exited;
    expect(await verify()).toMatchObject({ code: 0, output: expect.stringContaining('Intact') });
    writeFileSync(file, bundle.replace('Checked against', 'Never seen in'));
    expect(await verify()).toMatchObject({ code: 1, output: expect.stringContaining('Broken') });
  });
});
