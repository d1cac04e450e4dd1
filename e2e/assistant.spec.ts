import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { bodyOf, createDriver } from '@/test/support/driver';
import { unfold } from './form-steps';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('an engineer debugs with a copy, and submits what their assistant drafted', async ({
  page,
  context,
  nixie,
  receiver,
}) => {
  const destination = { slug: 'billing', kind: 'http', url: receiver.url, maskPaths: ['/card'] };
  bodyOf(await nixie.admin.post('/destinations', destination));
  const driver = createDriver(nixie.admin, 'billing');
  const body = '{"card":"4242","note":"it\'s $5"}';
  const [id] = await driver.report(driver.failure('evt_1', { body }));
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);

  await signIn(page, nixie.admin, `/dead-letters/${id}`);
  await press('Send a copy');
  await page.getByLabel('Your handler’s address').fill(`${receiver.url}/local`);
  await expect(page.getByText(`nixie send ${id} --to '${receiver.url}/local'`)).toBeVisible();
  await press('Copy as curl');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('has hidden values');
  await press('Reveal');
  await page.getByLabel('Reason').fill('Reproducing the crash');
  await press('Reveal');
  await expect(page.getByText('Masks apply to this item')).toBeHidden();
  await expect(page.getByText('a copy has its hidden values')).toBeVisible();
  await expect(page.getByRole('checkbox', { name: 'Send masks in their place' })).toBeVisible();
  await press('Copy as curl');
  await expect(page.getByRole('status').getByText('Copied')).toBeAttached();
  await promisify(execFile)('sh', [
    '-c',
    await page.evaluate(() => navigator.clipboard.readText()),
  ]);
  expect(receiver.requests).toMatchObject([{ path: '/local', body: Buffer.from(body) }]);
  await expectAccessible(page);
  await press('Done');
  await expect(page.getByText(/took a copy of .* as a curl command/)).toBeVisible();

  await page.goto('/settings/tokens');
  await press('Make a token');
  await page.getByLabel('Name').fill('Editor');
  await page.getByLabel('Access').selectOption('draft');
  await unfold(page, 'Limits');
  await page.getByLabel('Where').selectOption('some');
  await page.getByRole('checkbox', { name: 'billing' }).check();
  await expectAccessible(page);
  await press('Make token');
  await expect(page.getByText('Only reads and drafts as you, at billing')).toBeVisible();
  const { url, headers } = JSON.parse(await page.getByText('mcpServers').innerText()).mcpServers
    .nixie;

  const client = new Client({ name: 'sample', version: '1' });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  const draft = { action: 'replay', q: 'state:open', reason: 'The handler is fixed' };
  const { content } = await client.callTool({ name: 'draft_batch', arguments: draft });
  await client.close();
  await page.goto((content[0] as { text: string }).text.split(' ').at(-1));
  await expect(page.getByText('An assistant drafted this')).toBeVisible();
  await page.getByRole('button', { name: /^Replay 1 item/ }).click();
  await expect(page.getByRole('status', { name: 'Batch status' })).toHaveText('Finished');
});
