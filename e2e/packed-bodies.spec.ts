import { gunzipSync, gzipSync } from 'node:zlib';
import { PROTOBUF } from '../test/support/payloads';
import { expectAccessibleInBothSchemes } from './batch-steps';
import {
  addOrders,
  reportBody,
  retype,
  saveRevision,
  shownBody,
  storedBody,
} from './console-steps';
import { unfold } from './form-steps';
import { expect, signIn, test } from './support/fixtures';

test('with an uploaded descriptor set, a packed body is read and corrected as JSON', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  const headers = [['Content-Encoding', 'gzip']];
  const id = await reportBody(nixie, 'order', gzipSync(PROTOBUF.order), { headers });
  await signIn(page, await nixie.person('admin'));

  await page.goto('/settings/destinations/orders');
  await unfold(page, 'Body format');
  await page.getByRole('radio', { name: 'Protobuf' }).check();
  const upload = (buffer) =>
    page
      .getByLabel('Descriptor set', { exact: true })
      .setInputFiles({ name: 'shop', mimeType: 'application/octet-stream', buffer });
  await upload(Buffer.from('syntax = "proto3";'));
  await expect(page.getByText('Not a descriptor set')).toBeVisible();
  await upload(Buffer.from(PROTOBUF.format.descriptorSet, 'base64'));
  await page.getByLabel('Message type').selectOption('shop.Order');
  await expectAccessibleInBothSchemes(page);
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(page.getByText('Saved orders')).toBeVisible();

  await page.goto(`/dead-letters/${id}`);
  await expect(shownBody(page)).toContainText('"id": 9007199254740993');
  await expect(page.getByText('Decoded from Protobuf in gzip')).toBeVisible();
  await page.getByRole('link', { name: 'Correct' }).click();
  await retype(page, 'kettle', 'goblet');
  await saveRevision(page);
  await expect(page.getByRole('group', { name: 'Changes to the body' })).toContainText(
    '"sku": "goblet"',
  );
  expect(gunzipSync(await storedBody(nixie, id)).toString('latin1')).toBe(
    PROTOBUF.order.toString('latin1').replace('kettle', 'goblet'),
  );
});

test('a large body is known as JSON, what is invisible is marked, and the palette finds it', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  const file = 'invoice\u202efdp\u200b.exe';
  const body = JSON.stringify({ order: 'ORD-88123', file, padding: 'é'.repeat(1_500_000) });
  const id = await reportBody(nixie, '-Nx8kQ2abc', Buffer.from(body), {
    headers: [['x-file', file]],
  });
  await signIn(page, nixie.admin, '/overview');

  const palette = page.getByRole('combobox', { name: 'Go to' });
  await page.getByRole('button', { name: 'Go to' }).click();
  await palette.fill('nowhere');
  await expect(page.getByText('Nothing that you can see matches')).toBeVisible();
  await palette.fill('"ORD-88123",');
  await expect(page.getByRole('option', { selected: true })).toContainText('-Nx8kQ2abc');
  await expectAccessibleInBothSchemes(page);
  await palette.fill('-Nx8kQ2abc');
  await palette.press('Enter');
  await expect(page).toHaveURL(`/dead-letters/${id}`);

  await expect(page.getByText(/^JSON · /)).toBeVisible();
  await expect(shownBody(page)).toContainText('"order": "ORD-88123"');
  await expect(page.locator('[data-label=RLO]')).toHaveCount(2);
  const drawn = await page
    .getByRole('definition')
    .filter({ hasText: 'invoice' })
    .evaluate((value) => {
      getSelection().selectAllChildren(value);
      const lefts = [...value.querySelectorAll('[data-label]')].map(
        (mark) => mark.getBoundingClientRect().left,
      );
      return { selected: getSelection().toString().trim(), isInOrder: lefts[0] < lefts[1] };
    });
  expect(drawn).toEqual({ selected: file, isInOrder: true });
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download the body' }).click();
  expect((await download).suggestedFilename()).toBe(`dead-letter-${id}-revision-0.json`);
});
