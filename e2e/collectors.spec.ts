import { connect } from 'amqplib';
import { findRabbitmq } from '@/scripts/find-tools.js';
import { startRabbitmq } from '@/test/support/broker-servers';
import { createServerFolder } from '@/test/support/server-process';
import { batchStatus } from './batch-steps';
import { unfold } from './form-steps';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

const folder = createServerFolder('collectors');
test.afterAll(() => folder.stop());

test('a dead letter queue is connected from the first page, and replayed @slow', async ({
  page,
  nixie,
}) => {
  test.skip(!findRabbitmq(), 'RabbitMQ is not installed');
  const url = await startRabbitmq(folder);
  const model = await connect(url);
  const channel = await model.createConfirmChannel();
  await channel.assertQueue('orders.dlq');
  await channel.assertQueue('orders', {
    deadLetterExchange: '',
    deadLetterRoutingKey: 'orders.dlq',
  });
  const consumer = await channel.consume('orders', (message) => channel.reject(message, false));
  for (const messageId of ['ord_1', 'ord_2', 'ord_3']) {
    const body = Buffer.from(JSON.stringify({ order: messageId, card: 'sample-card' }));
    channel.sendToQueue('orders', body, { messageId, type: 'order.paid', headers: { tenant: 7 } });
  }
  await expect.poll(async () => (await channel.checkQueue('orders.dlq')).messageCount).toBe(3);
  await channel.cancel(consumer.consumerTag);

  await signIn(page, nixie.admin);
  await page.getByRole('link', { name: 'Connect a source' }).click();
  await page.getByRole('radio', { name: /BullMQ/ }).check();
  await expect(page.getByText('Nixie takes a copy')).toBeVisible();
  await page.getByRole('radio', { name: /RabbitMQ/ }).check();
  await expect(page.getByText('Collecting removes messages from this queue')).toBeVisible();
  await page.getByLabel('Broker URL').fill(url);
  await page.getByLabel('Dead letter queue', { exact: true }).fill('order.dlq');
  await page.getByRole('button', { name: 'Test the connection' }).click();
  await expect(page.getByText("no queue 'order.dlq'")).toBeVisible();
  await page.getByLabel('Dead letter queue', { exact: true }).fill('orders.dlq');
  await page.getByRole('button', { name: 'Test the connection' }).click();
  await expect(page.getByText('3 dead letters are waiting.')).toBeVisible();

  await page.getByLabel('Slug').fill('shop');
  await page.getByRole('button', { name: 'Add, and start moving messages' }).click();
  await expect(page.getByText('Choose one')).toBeVisible();
  await page.getByRole('radio', { name: /Standard Payloads/ }).check();
  await unfold(page, 'Masks');
  await page.getByLabel('Masked paths').fill('/card');
  await page.getByRole('button', { name: 'Look at a sample' }).click();
  await expect(page.getByRole('list', { name: 'Sample' })).toContainText(
    /ord_1.*"card":"\[hidden\]"/,
  );
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Add, and start moving messages' }).click();
  await expect(page.getByText('Collecting', { exact: true })).toBeVisible();
  expect(await page.content()).not.toContain(new URL(url).password);
  await page.getByText('Map fields by hand').click();
  await page.getByLabel('Error message').fill('/order');
  await expect(page.getByRole('list', { name: 'Preview' })).toContainText('ord_3');
  await page.getByLabel('Error message').press('Enter');
  await expect(page.getByRole('button', { name: 'Save changes' })).toBeHidden();
  await page.getByRole('button', { name: 'Apply to stored messages' }).click();
  await expect(page.getByText('Done. They keep their ids')).toBeVisible();
  await expectAccessible(page);

  // A toast may lie over the next form's buttons.
  await page.reload();
  await page.getByRole('link', { name: 'shop.orders' }).click();
  await page.getByRole('button', { name: 'Check the queue' }).click();
  await expect(page.getByText('The queue is there. Nothing was sent.')).toBeVisible();
  await page.getByLabel('Display name').fill('Orders');
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(page.getByRole('heading', { name: 'Orders', exact: true })).toBeVisible();
  await expectAccessible(page);

  const { items } = (await nixie.admin.get('/dead-letters?q=id:ord_2')).body;
  await page.goto(`/dead-letters/${items[0].id}`);
  await expect(page.getByRole('group', { name: 'Body content' })).toContainText('[hidden]');
  await expect(page.getByText('It was collected from orders.dlq by shop')).toBeVisible();
  await page.getByRole('button', { name: 'Give back' }).click();
  await page.getByRole('dialog').getByLabel('Reason').fill('The trial is over');
  await page.getByRole('button', { name: 'Preview' }).click();
  await expect(page.getByText('What giving back does')).toBeVisible();
  await unfold(page, 'At the broker');
  await expect(page.getByText('RabbitMQ gets it as a persistent message')).toBeVisible();
  await page.getByRole('button', { name: 'Give back 1 item' }).click();
  await expect(batchStatus(page)).toContainText('Finished');
  await page.goto('/settings/collectors/shop');
  await page.getByRole('button', { name: 'Collect again' }).click();
  await expect
    .poll(async () => (await nixie.admin.get(`/dead-letters/${items[0].id}`)).body.state)
    .toBe('open');
  const draft = { action: 'replay', q: 'destination:shop.orders', reason: 'The consumer is fixed' };
  await page.goto(`/batches/${(await nixie.admin.post('/batches', draft)).body.id}`);
  await expect(page.getByRole('region', { name: 'Headers' })).toContainText(
    /Kept.*tenant.*Dropped.*x-death.*Added.*nixie-replay/,
  );
  await page.getByRole('button', { name: /^Replay 3/ }).click();
  await expect(batchStatus(page)).toContainText('Finished');
  expect((await channel.checkQueue('orders')).messageCount).toBe(3);

  await channel.deleteQueue('orders.dlq');
  await model.close();
  await page.goto('/overview');
  await page.getByRole('link', { name: 'See why for shop' }).click();
  await expect(page.getByText("no queue 'orders.dlq'")).toBeVisible();
  await page.getByRole('button', { name: 'Pause' }).click();
  await expect(page.getByText('Collecting is paused')).toBeVisible();
  await page.getByRole('button', { name: 'Remove', exact: true }).click();
  await page.getByRole('button', { name: 'Remove collector' }).click();
  await expect(page.getByText('No collectors yet')).toBeVisible();
});
