import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { startReceiver } from '@/test/support/receiver';
import { fold, unfold } from './form-steps';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('the first steps lead from an empty store to a dead letter', async ({
  page,
  nixie,
  receiver,
}) => {
  await signIn(page, nixie.admin, '/');
  const steps = page.getByRole('region', { name: 'First steps' });
  await steps.getByRole('link', { name: 'Add a destination' }).click();

  await page.getByLabel('Slug').fill('billing');
  await page.getByLabel('URL', { exact: true }).fill(receiver.url);
  await unfold(page, 'Credentials');
  await page.getByRole('button', { name: 'Add a header' }).click();
  await page.getByLabel('Header name').fill('Authorization');
  await page.getByLabel('Value of Authorization').fill('Bearer sample-credential');
  await page.getByRole('radio', { name: /^Financial/ }).check();
  await expect(page.getByText('Nobody else could approve')).toBeVisible();
  await page.getByRole('radio', { name: /^Standard/ }).check();

  const add = page.getByRole('button', { name: 'Add destination' });
  await add.click();
  const idempotent = page.getByRole('radio', { name: /^Yes, it ignores repeats/ });
  await expect(idempotent).toBeFocused();
  await idempotent.check();
  await unfold(page, 'Pace');
  const cap = page.getByLabel('Rate cap');
  await cap.fill('1O');
  await fold(page, 'Pace').click();
  await expect(cap).toBeHidden();
  await add.click();
  await expect(cap).toBeFocused();
  await expectAccessible(page);
  await cap.fill('10');
  await add.click();

  await page.getByRole('button', { name: 'Send a test' }).click();
  await expect(page.getByText('The test was answered with 200')).toBeVisible();
  expect(receiver.requests[0].headers.authorization).toBe('Bearer sample-credential');
  expect(await page.content()).not.toContain('sample-credential');

  await page.getByRole('link', { name: 'Go on with the first steps' }).click();
  await expect(steps.getByRole('heading', { name: 'Add a destination (done)' })).toBeVisible();
  await steps.getByRole('button', { name: 'Make a token' }).click();
  await expect(steps.getByRole('heading', { name: 'Make a token (done)' })).toBeVisible();
  await expectAccessible(page);
  const command = await steps.getByRole('group', { name: 'Command' }).innerText();
  const { stdout } = await promisify(exec)(command, { env: { PATH: process.env.PATH } });

  await expect(steps.getByRole('heading', { name: 'Report a failure (done)' })).toBeVisible();
  await steps.getByRole('link', { name: /open your first dead letter/ }).click();
  await expect(page).toHaveURL(`/dead-letters/${JSON.parse(stdout).items[0].id}`);

  const stray = await nixie.admin.post('/dead-letters', {
    destination: 'unheard-of',
    event: { source: 'shop', id: '1' },
  });
  await page.goto(`/dead-letters/${stray.body.items[0].id}`);
  await expect(page.getByRole('link', { name: 'Complete unheard-of' })).toHaveAttribute(
    'href',
    '/settings/destinations/unheard-of',
  );
});

test('an edit keeps the secrets, warns of what it voids, and is audited', async ({
  page,
  nixie,
  receiver,
  openAs,
}) => {
  const { admin } = nixie;
  const headers = { authorization: 'Bearer sample-credential' };
  const settings = { slug: 'email', url: receiver.url, sensitivity: 'customer_facing', headers };
  await admin.post('/destinations', settings);
  await admin.post('/dead-letters', { destination: 'email', event: { source: 'shop', id: '1' } });
  await admin.post('/dead-letters', { destination: 'email', event: { source: 'shop', id: '2' } });
  const draft = await admin.post('/batches', { action: 'replay', reason: 'Up', q: 'id:1' });
  await admin.post(`/batches/${draft.body.id}/submit`);

  await signIn(page, admin, '/settings/destinations');
  await expect(page.getByRole('link', { name: '1 open at email' })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'email', exact: true }).click();
  const moved = await startReceiver();
  await page.getByLabel('URL', { exact: true }).fill(moved.url);
  await expect(page.getByText('A new address voids 1 unfinished replay')).toBeVisible();
  await admin.patch('/destinations/email', { concurrency: 3 });
  await page.getByLabel('Reason for the change').fill('<b>New</b> provider');
  await page.getByRole('button', { name: 'Save changes' }).click();
  const consent = page.getByRole('checkbox', { name: 'Send them to the new address too' });
  await expect(consent).toBeFocused();
  await consent.check();
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(page.getByText('Saved email')).toBeVisible();
  await expect(fold(page, 'Pace')).toContainText('3 at once');
  await expect(fold(page, 'Credentials')).toContainText('1 secret header');

  await page.getByRole('button', { name: 'Send a test' }).click();
  expect((await moved.waitFor(1))[0].headers).toMatchObject(headers);
  await expect(page.getByText('The test was answered with 200')).toBeVisible();
  await moved.close();

  await test.step('a colleague’s change to the field being edited is not overwritten', async () => {
    await unfold(page, 'Pace');
    const concurrency = page.getByLabel('Requests at once');
    await concurrency.fill('5');
    await page.getByLabel('Rate cap').fill('7');
    await admin.patch('/destinations/email', { concurrency: 4 });
    // Not a click, since the button is disabled if the page has already noticed.
    await concurrency.press('Enter');
    await expect(page.getByRole('group', { name: 'Their values' })).toHaveText('Requests at once4');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Use theirs' }).click();
    await expect(concurrency).toHaveValue('4');
    await expect(page.getByLabel('Rate cap')).toHaveValue('7');
    await page.getByRole('button', { name: 'Undo edits' }).click();
  });
  await page.getByRole('button', { name: 'Pause' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Pause' }).click();
  await expect(page.getByText('Sending is paused')).toBeVisible();

  const auditor = await openAs(await nixie.person('auditor'), '/settings/destinations/email');
  await expect(auditor.getByLabel('URL', { exact: true })).toBeDisabled();
  await expect(auditor.getByRole('button', { name: 'Resume' })).toBeDisabled();
  await auditor.getByRole('link', { name: 'History' }).click();
  await expect(auditor.getByText(/^Chain intact/)).toBeVisible();
  await expect(auditor.getByText('voided the replay of 1 dead letter at email')).toBeVisible();
  await auditor.getByLabel('Action').selectOption('destination.updated');
  await expect(auditor).toHaveURL('/audit?destination=email&action=destination.updated');
  const records = auditor.getByRole('list', { name: 'Audit records' }).getByRole('listitem');
  await expect(records).toHaveText([
    /concurrency/,
    /changed the address.*<b>New<\/b> provider/,
    /concurrency/,
  ]);
  await records
    .nth(1)
    .getByRole('button', { name: /^Details/ })
    .click();
  await expect(records.nth(1)).toContainText(`from ${receiver.url} to ${moved.url}`);
  await expectAccessible(auditor);

  await auditor.keyboard.press('/');
  await expect(auditor.getByLabel('Person')).toBeFocused();
  await auditor.keyboard.type('auditor@example.com');
  await auditor.keyboard.press('Enter');
  await expect(auditor.getByText('No record matches these filters')).toBeVisible();
  await auditor.getByRole('button', { name: 'Clear filters' }).click();
  await expect(auditor.getByLabel('Person')).toHaveValue('');
});
