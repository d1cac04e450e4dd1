import type { Locator, Page } from '@playwright/test';
import { RENEWED_PARTNER_CREDENTIAL } from '@/domain/setup/demo';
import { batchStatus, expectAccessibleInBothSchemes } from './batch-steps';
import { count, groupRow, reach, read, setBroken } from './incident-steps';
import { expect, test } from './support/fixtures';

const CAUSE = 'the access token has expired';
const PARTNER = 'destination:partner-api';

async function activate(target: Locator) {
  await reach(target);
  await target.page().keyboard.press('Enter');
}

function button(page: Page, name: string | RegExp) {
  return page.getByRole('button', { name, exact: true });
}

async function goTo(page: Page, name: string) {
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('combobox', { name: 'Go to' })).toBeFocused();
  await page.keyboard.type(name);
  await expect(page.getByRole('option', { selected: true })).not.toContainText('Search');
  await expect(page.getByRole('option', { selected: true })).toContainText(name);
  await page.keyboard.press('Enter');
}

async function previewWithReason(page: Page, reason: string) {
  await expect(page.getByRole('dialog').getByLabel('Reason')).toBeFocused();
  await page.keyboard.type(reason);
  await page.keyboard.press('Control+Enter');
  await expect(batchStatus(page)).toHaveText('Preview');
}

async function partner(page: Page) {
  const { services } = await read(page, '/demo/receiver');
  return services.find(({ slug }) => slug === 'partner-api');
}

test('an expired credential is renewed and its failures replayed, by keyboard alone @demo', async ({
  page,
}) => {
  test.slow();
  await page.addInitScript(() =>
    addEventListener('pointerdown', () => {
      throw new Error('The pointer was used.');
    }),
  );

  await test.step('the 401s are one group, with the time of the last success', async () => {
    await page.goto('/');
    await expect(button(page, /Sample Admin/)).toBeEnabled();
    await activate(button(page, /Sample Admin/));
    await expect(groupRow(page, '401 ')).toHaveCount(1);
    await expect(groupRow(page, CAUSE)).toContainText(/\d+ overdue/);
    await reach(groupRow(page, CAUSE).getByRole('link', { name: CAUSE }), 'j');
    await page.keyboard.press('Enter');

    const { lastSuccessAt } = await read(page, '/destinations/partner-api');
    await expect(page.getByRole('region', { name: 'Details' })).toContainText(
      `Last success${lastSuccessAt.slice(0, 19).replace('T', ' ')}`,
    );
    await page.keyboard.press('a');
    await expect(page.getByRole('option', { selected: true })).toContainText('(me)');
    await expectAccessibleInBothSchemes(page);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('region', { name: 'Handling' })).toContainText('Sample Admin');
    await expectAccessibleInBothSchemes(page);
  });

  await test.step('an admin enters the new secret, and a test send proves it', async () => {
    await activate(page.getByRole('link', { name: 'Repair the credential' }));
    await reach(page.getByLabel('Value of authorization'));
    await page.keyboard.type(RENEWED_PARTNER_CREDENTIAL);
    await page.keyboard.press('Enter');
    await expect(page.getByText('Saved Partner API')).toBeVisible();
    await reach(button(page, 'Send a test'), 'Shift+Tab');
    await page.keyboard.press('Enter');
    await expect(page.getByText('The test was answered with 200')).toBeVisible();

    await goTo(page, 'Triage');
    const ready = page.getByRole('region', { name: 'Ready to replay' });
    await expect(ready).toContainText(CAUSE);
    await expect(button(page, 'Replay with the new credential')).toBeVisible();
    await expect(page.getByRole('link', { name: 'Repair the credential' })).toHaveCount(0);
  });

  const rest = await count(page, `${PARTNER} state:open -type:sign_in.code_issued`);
  await test.step('stale sign-in codes are discarded with a reason', async () => {
    await goTo(page, 'Stale sign-in codes');
    await reach(page.getByRole('table', { name: 'Dead letters' }).getByRole('link').first(), 'j');
    await page.keyboard.press('x');
    await reach(button(page, /^Select all \d+ matching/), 'Shift+Tab');
    await page.keyboard.press('Enter');
    await page.keyboard.press('d');
    await previewWithReason(page, 'These codes ran out long ago');
    await activate(button(page, /^Discard \d+ items/));
    await expect(batchStatus(page)).toHaveText('Finished');
    expect(await count(page, `${PARTNER} state:open`)).toBe(rest);
  });

  await test.step('the rest replay with the new credential', async () => {
    await goTo(page, CAUSE);
    await expect(page.getByRole('link', { name: `${rest} open` })).toBeVisible();
    await page.keyboard.press('r');
    await previewWithReason(page, 'The token is renewed');
    await activate(button(page, `Replay ${rest} items`));
    await expect
      .poll(async () => (await partner(page)).accepted, { intervals: [100] })
      .toBeGreaterThan(30);
    // The receiver refuses the captured credential, so none of these carried it.
    expect((await partner(page)).refused).toBe(0);
  });

  await test.step('it expires again, and the batch pauses after a few 401s', async () => {
    await setBroken(page, 'partner-api', true);
    await expect(batchStatus(page)).toHaveText('Paused');
    await expect(page.getByText(/^Paused: .* attempts failed \(authentication\)/)).toBeVisible();
    expect((await partner(page)).refused).toBeLessThan(40);
  });

  await test.step('it resumes, and nothing that succeeded is sent again', async () => {
    await setBroken(page, 'partner-api', false);
    await activate(button(page, 'Resume'));
    await expect(batchStatus(page)).toHaveText('Finished', { timeout: 300_000 });
    const { refused } = await partner(page);
    await activate(button(page, `Replay ${refused} failed`));
    await previewWithReason(page, 'The token works again');
    await activate(button(page, `Replay ${refused} items`));
    await expect(batchStatus(page)).toHaveText('Finished');

    expect(await count(page, `${PARTNER} state:resolved`)).toBe(rest);
    expect(await count(page, `${PARTNER} state:open,held`)).toBe(0);
    // One more for the test event.
    expect((await partner(page)).accepted).toBe(rest + 1);
  });
});
