import type { Page } from '@playwright/test';
import {
  batchStatus,
  countLink,
  expectAccessibleInBothSchemes,
  giveReason,
  press,
  unfoldPace,
} from './batch-steps';
import { addOrders, editor, reportBody, retype, storedBody } from './console-steps';
import { unfold } from './form-steps';
import { expect, signIn, test } from './support/fixtures';

async function become(page: Page, name: string, path: string) {
  await page.goto('about:blank');
  await page.context().clearCookies();
  await page.goto(path);
  await page.getByRole('button', { name }).click();
  await page.waitForURL((url) => url.pathname !== '/sign-in');
}

/** Calls the API as whoever is signed in. */
async function call(page: Page, path: string, data?: unknown) {
  const headers = { origin: new URL(page.url()).origin };
  const reply = await page.request.fetch(`/api/v1${path}`, {
    method: data ? 'POST' : 'GET',
    data,
    headers,
  });
  expect(reply.ok(), await reply.text()).toBe(true);
  return reply.json();
}

const steps = (page: Page) => page.getByRole('list', { name: 'Steps' }).getByRole('listitem');
const figures = (page: Page) => page.getByRole('list', { name: 'Dry run' }).getByRole('listitem');
const step = (page: Page, number: number) => page.getByRole('group', { name: `Step ${number}` });

const TO_MINOR = [
  /Convert \/amount to a number/,
  /Multiply \/amount by exactly 100, to a whole number/,
  /Move \/amount to \/amount_minor/,
];

test.describe('in the demo @demo', () => {
  test('a contract change is corrected once, approved, replayed, and kept for stragglers', async ({
    page,
  }) => {
    test.slow();
    await become(page, 'Sample Operator', '/');
    const [group] = (await call(page, '/groups?q=destination:billing')).items;

    await test.step('the group warns, and an item shows the violation at its path', async () => {
      const contractFaults = page.getByRole('region', { name: 'Contract faults' });
      await expect(contractFaults).toContainText('An unchanged replay will fail again');
      const row = contractFaults.getByRole('listitem').filter({ hasText: group.title });
      await row.getByRole('link', { name: /^Correct it/ }).click();
      await expect(
        page.getByRole('list', { name: 'Contract violations' }).getByRole('listitem'),
      ).toHaveText(['/amount_minor is required', '/amount is not allowed']);
    });

    await test.step('editing one example gives computing steps', async () => {
      const example = page.getByRole('textbox', { name: 'Example' });
      const text = await example.innerText();
      await example.fill(
        text.replace(
          /"amount": "(\d+)\.(\d\d)"/,
          (_, units, cents) => `"amount_minor": ${Number(units + cents)}`,
        ),
      );
      await expect(step(page, 2).getByLabel('By')).toHaveValue('100');
      await expect(
        page.getByText('After the steps, this example meets the contract'),
      ).toBeVisible();
      await expectAccessibleInBothSchemes(page);
      await page.getByLabel('Reason').fill('Release 7f3c2e1 sent amounts as decimal strings');
      await press(page, 'Dry run on 412 items');
    });

    await test.step('the dry run covers the whole set', async () => {
      await expect(figures(page)).toHaveText([
        '405 changed',
        '3 not matching',
        '4 failed',
        '405 then meet the contract',
      ]);
      await expect(steps(page)).toHaveText(TO_MINOR);
      await expect(page.getByRole('region', { name: '7 left alone' })).toContainText(
        'not a plain number',
      );
      await expect(
        page.getByRole('region', { name: 'Samples' }).locator('ins').first(),
      ).toContainText('amount_minor');
      await expectAccessibleInBothSchemes(page);
      await press(page, 'Correct 405 items');
      await expect(batchStatus(page)).toHaveText('Finished');
      await expect(countLink(page, '405 Applied')).toBeVisible();
      await press(page, 'Save on the group');
      await expect(page.getByRole('button', { name: 'Saved on the group' })).toBeVisible();
      await expectAccessibleInBothSchemes(page);
    });

    await test.step('the owner sees the steps and diffs, and approves', async () => {
      await press(page, 'Replay 405 corrected');
      await giveReason(page, 'Amounts are in cents now', 'Preview');
      await page.getByLabel('Top rate per second').fill('100');
      await unfoldPace(page);
      await page.getByLabel('Ramp up to the top rate').uncheck();
      await expect(page.getByRole('list', { name: 'Warnings' })).toHaveCount(0);
      await press(page, 'Request approval');
      await expect(batchStatus(page)).toHaveText('Awaiting approval');

      await become(page, 'Sample Owner', page.url());
      await expect(steps(page)).toHaveText(TO_MINOR);
      await expect(page.locator('ins').first()).toContainText('amount_minor');
      await expectAccessibleInBothSchemes(page);
      await press(page, 'Approve');
      await giveReason(page, '', 'Approve');
    });

    await test.step('some fail for another reason, and come back as the same items', async () => {
      await expect(countLink(page, '398 Confirmed')).toBeVisible({ timeout: 90_000 });
      await expect(countLink(page, '7 Failed')).toBeVisible();
      const { items } = await call(page, '/dead-letters?q=destination:billing+state:open+currency');
      expect(items.map(({ revision, groupId }) => [revision, groupId === group.id])).toEqual(
        Array(7).fill([1, false]),
      );
      expect((await call(page, '/dead-letters/summary?q=destination:billing')).total).toBe(412);
    });

    await test.step('a straggler gets the saved correction', async () => {
      await page.goto(`/groups/${group.id}`);
      await expect(page.getByText('These steps could not correct 7 open items')).toBeVisible();
      await expect(page.getByRole('button', { name: /^Dry run/ })).toHaveCount(0);

      const body = { invoice_id: 'inv_1', customer_id: 'cus_1', amount: '1.10', currency: 'EUR' };
      const { items } = await call(page, '/dead-letters', {
        destination: 'billing',
        event: { source: 'subscriptions', id: 'evt_late', body },
        failure: {
          status: 422,
          message: 'amount_minor must be an integer; amount is no longer accepted',
        },
      });
      await page.goto(`/groups/${group.id}`);
      await expect(steps(page)).toHaveText(TO_MINOR);
      await expectAccessibleInBothSchemes(page);
      await press(page, 'Dry run on 1 straggler');
      await press(page, 'Correct 1 item');
      await expect(countLink(page, '1 Applied')).toBeVisible();
      expect(await call(page, `/dead-letters/${items[0].id}/body`)).toMatchObject({
        amount_minor: 110,
      });
    });

    await test.step('the group offers to replay what is corrected, and warns of the rest', async () => {
      await page.goto(`/groups/${group.id}`);
      await expect(
        page.getByText('The other events are not what the receiver takes'),
      ).toBeVisible();
      await press(page, 'Replay 1 corrected');
      await giveReason(page, 'The straggler is in cents too', 'Preview');
      await expect(batchStatus(page)).toHaveText('Preview');
      expect((await call(page, new URL(page.url()).pathname)).total).toBe(1);
    });
  });
});

test('steps are built in the form for ticked rows, applied, and undone @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url, { maskPaths: ['/iban'] });
  const original = '{"url":"https://old.example.com/1", "fee":2.50,"iban":"NL00TEST"}';
  const ids = [await reportBody(nixie, 'a', original), await reportBody(nixie, 'b', original)];
  await signIn(page, await nixie.person('operator'), '/dead-letters?q=state:open');
  await page.getByRole('checkbox', { name: 'Select the rows shown' }).click();
  await page.keyboard.press('e');

  await press(page, 'Add a step');
  await step(page, 1).getByRole('combobox', { name: 'Step' }).selectOption('Replace text');
  await step(page, 1).getByLabel('Path').fill('/iban');
  await expect(step(page, 1)).toContainText('Must be the text to look for');
  await step(page, 1).getByLabel('Find').fill('old.');
  await step(page, 1).getByLabel('With').fill('new.');
  await expect(page.getByText('Step 1: This would read a hidden value')).toBeVisible();
  await step(page, 1).getByLabel('Path').fill('/url');
  await expect(page.locator('ins')).toContainText('https://new.example.com/1');
  await expectAccessibleInBothSchemes(page);

  await page.getByLabel('Reason').fill('The host has moved');
  await press(page, 'Dry run on 2 items');
  await expect(batchStatus(page)).toHaveText('Preview');
  await page.goBack();
  await expect(step(page, 1).getByLabel('With')).toHaveValue('new.');
  await expect(page.getByLabel('Reason')).toHaveValue('The host has moved');
  await page.goForward();
  await page.getByRole('link', { name: 'Change the steps' }).click();
  await expect(step(page, 1).getByLabel('With')).toHaveValue('new.');
  await press(page, 'Dry run on 2 items');
  await expect(page.getByRole('region', { name: 'Samples' })).toContainText('[hidden]');
  await press(page, 'Correct 2 items');
  await expect(batchStatus(page)).toHaveText('Finished');
  const batchUrl = page.url();
  const stored = async (id: string) => (await storedBody(nixie, id)).toString();
  const shown = original.replace('NL00TEST', '[hidden]');
  expect(await stored(ids[0])).toBe(shown.replace('old.', 'new.'));

  await page.goto(`/dead-letters/${ids[0]}`);
  await press(page, 'Undo the correction');
  await giveReason(page, 'Not this one', 'Undo');
  await expect(
    page.getByRole('button', { name: /Revision 2.*back to the original/ }),
  ).toBeVisible();

  await page.goto(batchUrl);
  await expect(page.getByRole('button', { name: 'Replay 1 corrected' })).toBeVisible();
  await press(page, 'Undo');
  await giveReason(page, 'It has moved back', 'Preview');
  await expect(page.getByRole('heading', { name: '1 of 2 items will change back' })).toBeVisible();
  await expectAccessibleInBothSchemes(page);
  await press(page, 'Undo the correction of 1 item');
  await expect(countLink(page, '1 Applied')).toBeVisible();
  expect([await stored(ids[0]), await stored(ids[1])]).toEqual([shown, shown]);

  const undoId = page.url().split('/').at(-1);
  await page.goto(batchUrl);
  await expect(page.getByText(`Batch ${undoId} undid it for 1 item.`)).toBeVisible();
  await expect(batchStatus(page)).toHaveText('Undone');
  await expect(page.getByRole('button', { name: /Replay|Undo/ })).toBeHidden();
});

test('a contract is entered in the form, and checks an edit as it is typed', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  const id = await reportBody(nixie, 'a', '{"city":"Lyno"}');
  await signIn(page, nixie.admin, '/settings/destinations/orders');
  await unfold(page, 'Contract');
  const contract = page.getByRole('region', { name: 'Contract' });
  await contract.getByLabel('JSON Schema').fill('{"properties":{"city":{"enum":"Lyon"}}}');
  await press(page, 'Add a schema for one event type');
  await contract.getByLabel('Event type', { exact: true }).fill('ping');
  await contract.getByRole('textbox', { name: 'Schema for ping' }).fill('true');
  await press(page, 'Save changes');
  await expect(contract.getByRole('alert')).toContainText('At /properties/city/enum');
  // At the end of the page, the save bar lies over no section.
  await page.getByRole('main').evaluate((main) => main.scrollTo(0, main.scrollHeight));
  await expectAccessibleInBothSchemes(page);
  await contract.getByLabel('JSON Schema').fill('{"properties":{"city":{"enum":["Lyon"]}}}');
  await press(page, 'Save changes');
  await expect(page.getByText('Saved orders')).toBeVisible();
  expect((await nixie.admin.get('/destinations/orders')).body.schemas).toEqual({ ping: true });

  await page.goto(`/dead-letters/${id}`);
  await expect(page.getByRole('list', { name: 'Contract violations' })).toHaveText(
    '/city must be one of "Lyon"',
  );
  await expectAccessibleInBothSchemes(page);
  await page.keyboard.press('e');
  await retype(page, 'Lyno', 'Paris');
  await expect(page.getByText('Your edit breaks the contract')).toBeVisible();
  await editor(page).fill('{"city":"Lyon"}');
  await expect(page.getByText('Your edit meets the contract')).toBeVisible();
  await expectAccessibleInBothSchemes(page);
});
