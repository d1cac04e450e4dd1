import { freePort } from '@/test/support/free-port';
import { startMailServer } from '@/test/support/mail-server';
import { createPagerDuty, ROUTING_KEY } from '@/test/support/on-call';
import { unfold } from './form-steps';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('channels are added and tested, and a failing one is seen and mended @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  const mail = await startMailServer({
    onAuth: (_auth, _session, done) => done(null, { user: 1 }),
  });
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const channel = (slug: string) =>
    page.getByRole('list', { name: 'Channels' }).getByRole('listitem').filter({ hasText: slug });
  async function choose(slug: string, name: string) {
    await press(`More for ${slug}`);
    await page.getByRole('menuitem', { name }).click();
  }
  await signIn(page, nixie.admin, '/settings/alerts');

  await test.step('a chat channel and an email channel are added', async () => {
    await press('Add a channel');
    await page.getByLabel('Slug').fill('team-chat');
    await page.getByLabel('Webhook URL').fill('chat.example.com');
    await press('Add channel');
    await expect(page.getByText(/^Not a URL/)).toBeVisible();
    await page.getByLabel('Webhook URL').fill(`${receiver.url}/revoked`);
    await press('Add channel');
    await expect(channel('team-chat')).toContainText('Not tried yet');

    await press('Add a channel');
    await page.getByLabel('Slug').fill('owners');
    await page.getByLabel('Kind').selectOption('email');
    await page.getByLabel('To', { exact: true }).fill('owner@example.com, on-call@example.com');
    await page.getByLabel('From').fill('nixie@example.com');
    await page.getByLabel('SMTP server').fill('localhost');
    await page.getByLabel('Encryption').selectOption('none');
    await page.getByLabel('Port').fill(String(mail.settings.port));
    await page.getByLabel('Username').fill('nixie');
    await page.getByLabel('Password').fill('a sample password');
    await unfold(page, 'Which alerts');
    await page.getByRole('checkbox', { name: 'Batch finished' }).uncheck();
    await expectAccessible(page);
    await press('Add channel');
  });

  await test.step('the password follows to another server only when that is asked for', async () => {
    await choose('owners', 'Edit');
    await page.getByLabel('SMTP server').fill('127.0.0.1');
    await press('Save');
    await page.getByRole('checkbox', { name: /Use the stored password/ }).check();
    await press('Save');
    await channel('owners').getByRole('button', { name: 'Send a test' }).click();
    await expect(channel('owners')).toContainText('Working');
    expect(mail.mails).toMatchObject([
      { user: 1, to: ['owner@example.com', 'on-call@example.com'] },
    ]);
  });

  await test.step('an alert cannot be sent, and the home page says so', async () => {
    receiver.respond(({ path }) =>
      path === '/revoked' ? { status: 404, body: 'no_service' } : { status: 200 },
    );
    const { admin } = nixie;
    await admin.post('/destinations', { slug: 'billing', url: receiver.url, approvalThreshold: 0 });
    await admin.post('/dead-letters', {
      destination: 'billing',
      event: { source: 'shop', id: '1' },
    });
    const draft = await admin.post('/batches', {
      action: 'replay',
      q: 'id:1',
      reason: 'It is back',
    });
    await admin.post(`/batches/${draft.body.id}/submit`);
    await expect
      .poll(async () => (await admin.get('/alert-channels/team-chat')).body.health)
      .toBe('failing');
    await page.goto('/');
    await expect(page.getByText('Alerts are not reaching team-chat')).toBeVisible();
    await page.getByRole('link', { name: 'See why' }).click();
    await expect(channel('team-chat')).toContainText('Answered 404 (no_service)');
    await expect(page.getByRole('row', { name: /waits for approval.*Retrying/ })).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('a new address gets it, and its link opens the request', async () => {
    await choose('team-chat', 'Edit');
    await page.getByLabel('Webhook URL').fill(`${receiver.url}/renewed`);
    await press('Save');
    await choose('owners', 'Remove');
    await press('Remove');
    await expect(channel('owners')).toBeHidden();
    await expect(channel('team-chat')).toContainText('Working');

    const { blocks } = JSON.parse(
      receiver.requests.find(({ path }) => path === '/renewed').body.toString(),
    );
    await page.goto(/<(.*)\|/.exec(blocks.at(-1).text.text)[1]);
    await expect(page.getByRole('main')).toContainText('It is back');
  });
  await mail.close();
});

test('a page leads an operator to its groups, to a trace, and to a silent collector’s trouble', async ({
  page,
  nixie,
  receiver,
}) => {
  const { admin } = nixie;
  const pagerDuty = createPagerDuty();
  receiver.respond(pagerDuty.answer);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  await signIn(page, admin, '/settings/alerts');
  await press('Add a channel');
  await page.getByLabel('Slug').fill('pager');
  await page.getByLabel('Kind').selectOption('pagerduty');
  await page.getByLabel('Routing key').fill(ROUTING_KEY);
  await page.getByLabel('Service region').selectOption('Another address');
  await page.getByLabel('Webhook URL').fill(`${receiver.url}/v2/enqueue`);
  await expectAccessible(page);
  await press('Add channel');
  await press('Send a test');
  await expect(page.getByText('pager took the test')).toBeVisible();
  expect([pagerDuty.pages.length, pagerDuty.open()]).toEqual([1, []]);

  await page.getByRole('link', { name: 'Trace links' }).click();
  await press('Add a link');
  await page.getByLabel('Text of the link').fill('Logs');
  await page.getByLabel('URL template').fill('https://logs.example.com/?q={correlationId}');
  await press('Add link');
  await expect(page.getByRole('button', { name: 'Edit Logs' })).toBeVisible();

  await admin.post('/destinations', { slug: 'billing', url: receiver.url });
  const reports = ['Card declined', 'Ledger locked', 'Unrelated'].map((message) => ({
    destination: 'billing',
    event: { source: 'shop', id: message, headers: { 'x-correlation-id': 'c-1' } },
    failure: { message },
  }));
  const { items } = (await admin.post('/dead-letters', reports)).body;
  const groupOf = async ({ id }) => (await admin.get(`/dead-letters/${id}`)).body.groupId;
  const url = `amqp://127.0.0.1:${await freePort()}`;
  await admin.post('/collectors', {
    slug: 'orders',
    name: 'Orders',
    kind: 'rabbitmq',
    url,
    queue: 'q',
  });

  const link = `/?q=group:${await groupOf(items[0])},${await groupOf(items[1])}%20owner:default`;
  await signIn(page, await nixie.person('operator', 'default'), link);
  await expect(page.getByRole('heading', { name: /^2 open dead letters/ })).toBeVisible();
  await expect(page.getByRole('listitem').getByText('Ledger locked')).toBeVisible();
  await expect(page.getByText('Unrelated')).toBeHidden();

  await page.goto(`/dead-letters/${items[0].id}`);
  await expect(page.getByRole('link', { name: 'Logs' })).toHaveAttribute(
    'href',
    'https://logs.example.com/?q=c-1',
  );

  await page.goto('/collector-health?slugs=orders');
  await expect(page.getByRole('region', { name: 'Orders' })).toContainText('refuses connections');
  await expectAccessible(page);
});
