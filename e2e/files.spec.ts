import { readFile } from 'node:fs/promises';
import { expectAccessibleInBothSchemes } from './batch-steps';
import { addOrders } from './console-steps';
import { expect, signIn, test } from './support/fixtures';

const bodyOf = (n) => `{"order":900719925474099${n},"fee":2.50,"city":"Malmö"}`;
const row = (n, failed = '03/04/2026 10:00') =>
  `ord_${n};order.placed;"${bodyOf(n).replaceAll('"', '""')}";503;No healthy upstream;8;${failed};night shift`;
const SHEET = [
  '\uFEFFFailed orders, April',
  '',
  'Order Key;Type;Payload;Status;Error;Attempts;Last Attempt At;Seen by',
  row(0, '25/03/2026 09:12'),
  row(1).replace('ord_1', '1,2E+17'),
  ...Array.from({ length: 1200 }, (_, n) => row(n + 2)),
].join('\r\n');

test('a spreadsheet is mapped, previewed and imported, and a selection exported @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  await signIn(page, await nixie.person('operator'));
  await page.getByRole('link', { name: 'Import a file' }).click();
  const choose = (name, buffer) =>
    page.getByLabel('File', { exact: true }).setInputFiles({ name, mimeType: 'text/csv', buffer });

  await choose('windows.csv', Buffer.from(SHEET.slice(1), 'latin1'));
  await expect(page.getByText('The file is not UTF-8 text')).toBeVisible();
  await page.getByLabel('Encoding').selectOption('windows-1252');
  await expect(page.getByLabel('Event id')).toContainText('Order Key');
  await page.getByRole('button', { name: 'Choose another' }).click();

  await choose('failed-orders.csv', Buffer.from(SHEET));
  const preview = page.getByRole('region', { name: 'Preview' });
  await expect(preview).toContainText('No column gives the destination, source and id');
  await page.getByLabel('Destination for every row').fill('orders');
  await page.getByLabel('Source for rows with none').fill('shop');
  await page.getByLabel('Event id').selectOption('Order Key');
  await expect(preview).toContainText('“03/04/2026 10:00” is an ambiguous date');
  await page.getByLabel('Date order').selectOption('dmy');
  await expect(preview).toContainText(bodyOf(2));

  const outcome = page.getByRole('region', { name: 'Outcome' });
  await page.getByRole('button', { name: 'Dry run' }).click();
  await expect(outcome).toContainText('nothing was stored');
  await expect(outcome).toContainText('1,202 rows read: 1,201 new, 1 bad row');
  await page.getByRole('button', { name: 'Import', exact: true }).click();
  await expect(outcome).toContainText('Imported 1,201 dead letters');
  await expect(outcome.getByRole('row', { name: /^5 Order Key: A spreadsheet/ })).toBeVisible();
  await expectAccessibleInBothSchemes(page);

  await outcome.getByRole('link', { name: 'See the dead letters at orders' }).click();
  await page.getByRole('table', { name: 'Dead letters' }).getByRole('checkbox').nth(1).click();
  async function download(format) {
    await page.getByRole('button', { name: 'Export' }).click();
    const saved = page.waitForEvent('download');
    await page.getByRole('menuitem', { name: format }).click();
    return readFile(await (await saved).path());
  }
  const { event, failure } = JSON.parse((await download('JSON Lines')).toString());
  expect([event.body, failure.lastAttemptAt]).toEqual([bodyOf(1201), '2026-04-03T10:00:00.000Z']);

  await page.getByRole('button', { name: 'Select all 1,201 matching' }).click();
  const all = await download('CSV');
  await page.getByRole('link', { name: 'Import', exact: true }).click();
  // Dropped beside the box, which a browser would take as a wish to open the file.
  const dataTransfer = await page.evaluateHandle((text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], 'export.csv'));
    return dragged;
  }, all.toString());
  await page.getByText('What it can be').dispatchEvent('drop', { dataTransfer });
  await page.getByRole('button', { name: 'Import', exact: true }).click();
  await expect(outcome).toContainText('1,201 rows read: 0 new, 1,201 already here');
});
