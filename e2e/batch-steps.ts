import type { Page } from '@playwright/test';
import { expect, expectAccessible } from './support/fixtures';

export function batchStatus(page: Page) {
  return page.getByRole('status', { name: 'Batch status' });
}

/** The link from a count on the batch page to its items, such as `12 Accepted`. */
export function countLink(page: Page, text: string) {
  const name = new RegExp(`^${text}`);
  return page.getByRole('region', { name: 'Progress' }).getByRole('link', { name });
}

/** The last button of this name, which is a dialog's when one is open. */
export function press(page: Page, name: string | RegExp) {
  return page.getByRole('button', { name, exact: true }).last().click();
}

/** Fills in the open dialog's reason, and presses one of its buttons. */
export async function giveReason(page: Page, reason: string, button: string) {
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Reason').fill(reason);
  await dialog.getByRole('button', { name: button, exact: true }).click();
}

export async function expectAccessibleInBothSchemes(page: Page) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // The schemes differ in nothing but colour.
    await expectAccessible(page, { coloursOnly: colorScheme === 'dark' });
  }
}

/** Opens the folded part of a preview's pace. */
export function unfoldPace(page: Page) {
  return page.getByRole('region', { name: 'Pace' }).getByText('More', { exact: true }).click();
}
