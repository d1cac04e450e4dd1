import type { Page } from '@playwright/test';

export function fold(page: Page, title: string) {
  return page.locator('summary').filter({ has: page.getByText(title, { exact: true }) });
}

/** Opens parts of a form that are folded away. */
export async function unfold(page: Page, ...titles: string[]) {
  for (const title of titles) await fold(page, title).click();
}
