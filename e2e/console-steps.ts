import type { Page } from '@playwright/test';
import { expect, type Nixie } from './support/fixtures';

export async function addOrders(nixie: Nixie, url: string, settings = {}) {
  const destination = { slug: 'orders', kind: 'http', url, team: 'default', ...settings };
  expect((await nixie.admin.post('/destinations', destination)).status).toBe(201);
}

/** Reports one body to `orders`, byte for byte, and gives the dead letter's id. */
export async function reportBody(
  nixie: Nixie,
  id: string,
  body: string | Buffer,
  { headers, failure } = {},
) {
  const reply = await nixie.admin.post('/dead-letters', {
    destination: 'orders',
    event: { source: 'shop', id, headers, bodyBase64: Buffer.from(body).toString('base64') },
    failure: failure ?? { status: 422, message: 'unknown city' },
  });
  expect(reply.status, reply.bytes.toString()).toBeLessThan(300);
  return reply.body.items[0].id;
}

export async function storedBody(nixie: Nixie, id: string) {
  return (await nixie.admin.get(`/dead-letters/${id}/body`)).bytes;
}

export function shownBody(page: Page) {
  return page.getByRole('group', { name: 'Body content' });
}

export function editor(page: Page) {
  return page.getByRole('textbox', { name: 'Body', exact: true });
}

/** Selects some text in the editor and types over it. */
export async function retype(page: Page, old: string, text: string) {
  await expect(editor(page)).toContainText(old);
  await editor(page).focus();
  await editor(page).evaluate((content, old) => {
    const nodes = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
      const at = nodes.currentNode.textContent.indexOf(old);
      if (at === -1) continue;
      const { currentNode: node } = nodes;
      return content.ownerDocument.getSelection().setBaseAndExtent(node, at, node, at + old.length);
    }
  }, old);
  await page.keyboard.insertText(text);
}

export async function saveRevision(page: Page, revision = 1) {
  await page.getByLabel('Reason').fill('The city was wrong');
  await page.getByRole('button', { name: `Save revision ${revision}` }).click();
  await expect(page.getByText(`Revision ${revision} is saved`)).toBeVisible();
}
