import type { Locator, Page } from '@playwright/test';
import { expect } from './support/fixtures';

/** Reads the API as whoever is signed in on the page. */
export async function read(page: Page, path: string, params = {}) {
  const reply = await page.request.get(`/api/v1${path}`, { params });
  expect(reply.status(), await reply.text()).toBe(200);
  return reply.json();
}

export async function count(page: Page, q: string): Promise<number> {
  return (await read(page, '/dead-letters/summary', { q })).total;
}

/** Breaks or mends one of the demo receiver's services. */
export async function setBroken(page: Page, slug: string, broken: boolean) {
  const path = `/api/v1/demo/receiver/services/${slug}`;
  expect((await page.request.put(path, { data: { broken } })).status()).toBe(200);
}

export function groupRow(page: Page, title: string) {
  return page.getByRole('listitem').filter({ hasText: title });
}

/** Presses one key until it has brought focus to the target. */
export async function reach(target: Locator, key = 'Tab') {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 150; presses += 1) {
    if (await target.evaluate((element) => element.matches(':focus'))) return;
    await target.page().keyboard.press(key);
  }
  await expect(target).toBeFocused();
}
