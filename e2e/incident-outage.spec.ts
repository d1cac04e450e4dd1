import type { Page } from '@playwright/test';
import {
  batchStatus,
  countLink,
  expectAccessibleInBothSchemes,
  giveReason,
  press,
} from './batch-steps';
import { count, groupRow, read, setBroken } from './incident-steps';
import { expect, test } from './support/fixtures';

const CAUSE = '503 no healthy upstream';
const TICKET = 'https://tickets.example.com/INC-2041';
const TOTAL = 1240;

function fulfilmentRow(page: Page, title: string) {
  return groupRow(page, title).filter({ hasText: 'fulfilment' });
}

test('an outage is claimed, replayed through a wobble and a restart, and adds up @demo', async ({
  page,
  server,
}) => {
  test.slow();
  await test.step('the operator sees three groups, and that arrivals have stopped', async () => {
    await page.goto('/');
    await page.getByRole('button', { name: /Sample Operator/ }).click();
    await press(page, 'Destination');
    await expect(page).toHaveURL('/?by=destination');
    const fulfilment = page.getByRole('region', { name: 'fulfilment' });
    await expect(fulfilment.getByRole('listitem')).toHaveText([
      /503.*1,240/,
      /timed out.*86/,
      /422.*9/,
    ]);
    await expect(fulfilment).not.toContainText(/still arriving/i);
    await expectAccessibleInBothSchemes(page);
  });

  await test.step('claims them and links the ticket', async () => {
    for (const title of [CAUSE, 'awaiting a reply', 'shipping.postcode']) {
      await fulfilmentRow(page, title).getByRole('link', { name: title }).focus();
      await page.keyboard.press('a');
      await page.getByRole('option', { name: /\(me\)/ }).click();
      await expect(fulfilmentRow(page, title)).toContainText('Sample Operator');
    }
    await fulfilmentRow(page, CAUSE).getByRole('link', { name: CAUSE }).click();
    await press(page, 'Edit links');
    await page.getByLabel('Ticket').fill(TICKET);
    await press(page, 'Save links');
    await expect(page.getByRole('link', { name: /INC-2041/ })).toHaveAttribute('href', TICKET);
    await page.getByRole('textbox', { name: 'Note' }).fill('The warehouse says that it is back.');
    await press(page, 'Add note');
    await expect(page.getByRole('region', { name: 'Notes' }).getByRole('listitem')).toHaveCount(1);
    await expectAccessibleInBothSchemes(page);
  });
  const groupPath = new URL(page.url()).pathname;

  const id =
    await test.step('a canary spread over event types succeeds, and the rate climbs', async () => {
      await press(page, 'Replay when it recovers');
      await giveReason(page, 'Fulfilment is back', 'Preview');
      await expect(page.getByLabel('Canary')).toHaveValue('20');
      await page.getByLabel('Top rate per second').fill('50');
      await press(page, 'Replay 1,240 items');
      await expect(batchStatus(page)).toHaveText('Running');
      const id = new URL(page.url()).pathname.split('/').at(-1);
      const rate = async () => (await read(page, `/batches/${id}`)).currentRatePerSecond;
      await expect.poll(rate, { intervals: [100] }).toBeGreaterThan(50 / 8);
      return id;
    });

  await test.step('the receiver wobbles: the batch pauses, says why, and spares what is unsent', async () => {
    await setBroken(page, 'fulfilment', true);
    await expect(batchStatus(page)).toHaveText('Paused');
    await expect(
      page.getByText(/^Paused: \d+ of the last \d+ attempts failed \(unavailable\)/),
    ).toBeVisible();

    const q = `batch:${id} origin:replay`;
    const { items: canary } = await read(page, '/dead-letters', { q, sort: 'oldest', limit: 20 });
    const perType = ['order.placed', 'order.amended', 'order.cancelled'].map(
      (type) => canary.filter(({ event }) => event.type === type).length,
    );
    expect(perType.sort()).toEqual([6, 7, 7]);
    // The sender had made eight attempts of each.
    expect(await count(page, `batch:${id} -origin:replay -attempts:8`)).toBe(0);
    expect(await count(page, `batch:${id} -origin:replay attempts:8`)).toBeGreaterThan(TOTAL / 2);
  });

  await test.step('the operator lowers the rate and resumes', async () => {
    await setBroken(page, 'fulfilment', false);
    await press(page, 'Change rate');
    await page.getByLabel('Top rate per second').fill('5');
    await press(page, 'Change rate');
    await expect(page.getByRole('dialog')).toBeHidden();
    await press(page, 'Resume');
    await expect(page.getByText('Steady, 5/s')).toBeVisible();
  });

  await test.step('Nixie is restarted, and a colleague picks up the same batch', async () => {
    await page.goto('about:blank');
    await page.context().clearCookies();
    await server.restart();
    await page.goto('/');
    await page.getByRole('button', { name: /Sample Owner/ }).click();
    const row = fulfilmentRow(page, CAUSE);
    await expect(row).toContainText('Sample Operator');
    const bar = row.getByRole('progressbar', { name: `Progress of batch ${id}` });
    await expect(bar).not.toHaveAttribute('aria-valuenow', await bar.getAttribute('aria-valuenow'));
    await expectAccessibleInBothSchemes(page);

    await row.getByRole('link', { name: /^Replaying/ }).click();
    await press(page, 'Change rate');
    await page.getByLabel('Top rate per second').fill('50');
    await press(page, 'Change rate');
    await expect(batchStatus(page)).toHaveText('Finished', { timeout: 300_000 });
  });

  await test.step('the outcomes add up to the selection, and each number opens its items', async () => {
    const { counts } = await read(page, `/batches/${id}`);
    expect(counts.accepted + counts.failed).toBe(TOTAL);
    for (const [outcome, label] of [
      ['accepted', 'Accepted'],
      ['failed', 'Failed'],
    ]) {
      if (counts[outcome] === 0) continue;
      const number = counts[outcome].toLocaleString('en');
      await countLink(page, `${number} ${label}`).click();
      await expect(page.getByRole('button', { name: `All ${number}`, exact: true })).toBeVisible();
      await page.goBack();
    }
    await page.goto(groupPath);
    await expect(
      page.getByRole('link', { name: `${counts.accepted.toLocaleString('en')} closed` }),
    ).toBeVisible();
    await expect(page.getByRole('link', { name: /INC-2041/ })).toBeVisible();
    await expect(page.getByText('The warehouse says that it is back.')).toBeVisible();
  });
});
