import { addOrders, editor, reportBody, retype } from './console-steps';
import { expect, expectAccessible, signIn, test } from './support/fixtures';

test('no way out loses work unasked, and a double press acts once', async ({
  page,
  nixie,
  receiver,
}) => {
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const question = page.getByRole('dialog', { name: 'Leave this page?' });
  const note = page.getByLabel('Note', { exact: true });
  await addOrders(nixie, receiver.url);
  const id = await reportBody(nixie, 'a', '{"city":"Lyno"}');
  await signIn(page, nixie.admin, `/dead-letters/${id}`);
  await note.fill('Half a thought');
  await page.getByRole('link', { name: 'Correct' }).click();
  await retype(page, 'Lyno', 'Lyon');

  await test.step('a link, the palette, Back and a reload ask', async () => {
    await page.getByRole('link', { name: 'Batches' }).click();
    await expect(question).toBeVisible();
    await expectAccessible(page);
    await press('Stay');

    await page.getByRole('button', { name: 'Go to…' }).click();
    await page.getByRole('option', { name: /^Overview/ }).click();
    await press('Stay');

    const asked = page.waitForEvent('dialog');
    await page.evaluate(() => void setTimeout(() => location.reload()));
    expect((await asked).type()).toBe('beforeunload');
    await (await asked).dismiss();

    await page.evaluate(() => history.back());
    await press('Stay');
    await expect(page).toHaveURL(`/dead-letters/${id}/correct`);
    await expect(editor(page)).toContainText('Lyon');
    await page.evaluate(() => history.back());
    await press('Leave');
    await expect(page).toHaveURL(`/dead-letters/${id}`);
  });

  await test.step('a note is kept, and is stored once', async () => {
    const posted = [];
    page.on('request', (request) => {
      if (request.url().endsWith('/notes')) posted.push(request.postDataJSON().text);
    });
    const add = page.getByRole('button', { name: 'Add note' });
    await expect(note).toHaveValue('Half a thought');
    await add.dblclick();
    await expect(note).toHaveValue('');
    await note.fill('The rest');
    // Both before anything is drawn, as on a busy machine.
    await add.evaluate((button: HTMLElement) => [button.click(), button.click()]);
    await expect(note).toHaveValue('');
    await add.click();
    await expect(note).toBeFocused();
    await expect(page.getByRole('main').getByRole('alert')).toHaveText('Must not be empty');
    expect(posted).toEqual(['Half a thought', 'The rest', '']);
  });

  await test.step('a dialog asks only once it holds text, and keeps it', async () => {
    await page.goto('/settings/teams');
    await press('Add a team');
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await press('Add a team');
    await page.getByLabel('Name', { exact: true }).fill('Default');
    await page.keyboard.press('Escape');
    await press('Keep editing');
    await page.mouse.click(5, 5);
    await press('Keep editing');
    // The slug is taken, and its field is folded away.
    await press('Add team');
    await expect(page.getByLabel('Slug')).toBeFocused();
    await expect(page.getByLabel('Slug')).toHaveValue('default');
    await press('Cancel');
    await press('Close without saving');
    await expect(page.getByRole('dialog')).toHaveCount(0);
  });

  await test.step('a settings form asks', async () => {
    await page.goto('/settings/destinations/orders');
    await page.getByLabel('Display name').fill('Orders');
    await page.getByRole('link', { name: 'Batches' }).click();
    await press('Leave');
    await expect(page).toHaveURL(/\/batches/);
  });
});

test('a form shows all of its mistakes at once, each under its field', async ({ page, nixie }) => {
  const press = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).click();
  const field = (label: string) => page.getByLabel(label, { exact: true });
  async function expectMistakes(mistakes: Record<string, RegExp>) {
    for (const [label, message] of Object.entries(mistakes)) {
      await expect(field(label)).toHaveAttribute('aria-invalid', 'true');
      await expect(field(label)).toHaveAccessibleDescription(message);
    }
    await expect(page.getByText(/Unknown field/)).toHaveCount(0);
  }
  page.on('dialog', (question) => void question.accept());

  await page.goto('/sign-in');
  await press('Sign in');
  await expectMistakes({ Email: /Required/, Password: /Required/ });

  await signIn(page, nixie.admin, '/settings/account');
  await field('New password').fill('short');
  await press('Change password');
  await expectMistakes({ 'New password': /Must be at least/, 'Type it again': /not the same/ });

  await page.goto('/settings/people');
  await press('Add a person');
  await field('Email').fill('nobody');
  await press('Add person');
  await expectMistakes({ Name: /Must not be empty/, Email: /Must be an email address/ });

  await page.goto('/settings/alerts');
  await press('Add a channel');
  await press('Add channel');
  await expectMistakes({ Slug: /Required/, 'Webhook URL': /Required/ });

  await page.goto('/settings/collectors/new');
  await page.getByRole('radio', { name: /RabbitMQ/ }).check();
  await press(/^Add, and start/);
  await expectMistakes({
    'Broker URL': /Required/,
    'Dead letter queue': /Required/,
    Slug: /Required/,
  });
  await expect(page.getByText('Choose one')).toBeVisible();

  await page.goto('/settings/destinations/new');
  await field('URL').fill('orders');
  await press('Add destination');
  await expectMistakes({ Slug: /Required/, URL: /Not a URL/ });
  await expect(page.getByText('Choose one')).toBeVisible();

  await test.step('a mistake that only the form sees saves nothing', async () => {
    await field('Slug').fill('orders');
    await field('URL').fill(nixie.url);
    await press('Add destination');
    await expect(field('URL')).not.toHaveAttribute('aria-invalid');
    await expect(page.getByText('Choose one')).toBeVisible();
    expect((await nixie.admin.get('/destinations')).body.items).toEqual([]);
  });
});
