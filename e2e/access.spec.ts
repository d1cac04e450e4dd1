import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { test as plainTest, type Page } from '@playwright/test';
import { createCaller } from '@/test/support/client';
import { startReceiver } from '@/test/support/receiver';
import { expect, expectAccessible, signInByForm, test } from './support/fixtures';
import { startProxy } from './support/proxy';
import { startServerWithAdmin } from './support/server';

const PASSWORD = 'a sample password';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });

async function submitSignIn(page: Page, email: string, password: string) {
  await field(page, 'Email').fill(email);
  await field(page, 'Password').fill(password);
  await button(page, 'Sign in').click();
}

test.describe('with nobody in the store', () => {
  test.use({ mode: 'first-run' });

  test('the printed link makes the first admin, once', async ({ page, server }) => {
    await page.goto('/settings/people');
    await expect(page.getByRole('heading', { name: 'Nixie has no admin yet' })).toBeVisible();
    await page.goto('/setup#token=wrong');
    await expect(
      page.getByRole('heading', { name: 'This set-up link is not valid' }),
    ).toBeVisible();

    const [link, token] = server.output().match(/http\S+\/setup#token=(\S+)/);
    await page.goto('about:blank');
    const addresses = [];
    page.on('request', (request) => addresses.push(request.url(), request.headers().referer));
    await page.goto(link);
    await field(page, 'Name').fill('Sample Admin');
    await field(page, 'Email').fill('admin@example.com');
    await field(page, 'Password').fill(PASSWORD);
    await field(page, 'Type it again').fill('a slip of the hand');
    await button(page, 'Make admin and sign in').click();
    await expect(page.getByText('The two passwords are not the same.')).toBeVisible();
    await expectAccessible(page);
    await field(page, 'Type it again').fill(PASSWORD);
    await button(page, 'Make admin and sign in').click();
    await page.waitForURL('/');
    expect(await (await page.request.get('/api/v1/me')).json()).toMatchObject({
      name: 'Sample Admin',
      roles: [{ role: 'admin', team: null }],
    });

    await page.goto(link);
    await expect(page.getByRole('heading', { name: 'Nixie is already set up' })).toBeVisible();
    expect(addresses.join()).not.toContain(token);
  });
});

test('sign-in keeps a deep link, has no side door, and stops guessing', async ({ page, nixie }) => {
  const { email, password } = nixie.admin;
  const deepLink = '/settings/people?q=sample&error=kept';
  await page.goto(deepLink);
  await submitSignIn(page, email, 'wrong');
  await expect(page.getByText('The email or the password is wrong.')).toBeVisible();
  await expectAccessible(page);

  const { csrfToken } = await (await page.request.get('/api/auth/csrf')).json();
  const form = { csrfToken, email, json: 'true' };
  await page.request.post('/api/auth/callback/demo', { form });
  expect((await page.request.get('/api/v1/me')).status()).toBe(401);
  const post = (options) => page.request.post('/api/auth/callback/credentials', options);
  expect((await post({ form: { ...form, password: 'x'.repeat(20_000) } })).status()).toBe(413);
  const broken = { data: Buffer.from('{'), headers: { 'content-type': 'application/json' } };
  expect((await post(broken)).status()).toBe(400);

  await submitSignIn(page, email, password);
  await page.waitForURL(deepLink);
  await signInByForm(page, nixie.admin, '//other.example/');
  await expect(page).toHaveURL('/');

  const guess = () =>
    createCaller(nixie.url).post('/tokens', { name: 'Sample', email, password: 'wrong' });
  await Promise.all(Array.from({ length: 10 }, guess));
  // The form's guesses are counted with the API's, and a header cannot claim another address.
  await page.setExtraHTTPHeaders({ 'x-nixie-client-address': '192.0.2.1' });
  await page.goto('/sign-in');
  await submitSignIn(page, email, password);
  await expect(page.getByText(/Too many wrong passwords. Try again in \d+ minutes/)).toBeVisible();
});

test('an admin adds a team and a person, who works until disabled @slow', async ({
  page,
  nixie,
  openAs,
}) => {
  await signInByForm(page, nixie.admin, '/settings/teams');
  await button(page, 'Add a team').click();
  await field(page, 'Name').fill('Card Payments');
  await button(page, 'Add team').click();
  await expect(page.getByRole('row', { name: /card-payments/ })).toContainText('Nobody');
  await expectAccessible(page);

  await page.goto('/settings/people');
  const email = 'owner@example.com';
  await button(page, 'Add a person').click();
  await field(page, 'Name').fill('Sample Owner');
  await field(page, 'Email').fill(nixie.admin.email);
  await field(page, 'Role 1').selectOption('Owner');
  await field(page, 'Team of role 1').selectOption('Card Payments');
  await field(page, 'Signs in by').selectOption('password');
  const password = await field(page, 'Password').inputValue();
  await button(page, 'Add person').click();
  await expect(page.getByText('Someone already has this email')).toBeVisible();
  await expectAccessible(page);
  await field(page, 'Email').fill(email);
  await button(page, 'Add person').click();
  await expect(page.getByRole('row', { name: email })).toContainText('Owner · card-payments');

  const owner = await openAs({ email, password }, '/settings/account');
  await field(owner, 'Current password').fill(password);
  await field(owner, 'New password').fill(PASSWORD);
  await field(owner, 'Type it again').fill(PASSWORD);
  await expectAccessible(owner);
  await button(owner, 'Change password').click();
  await expect(owner.getByText('Your password is changed')).toBeVisible();
  await owner.goto('/settings/people');
  await expect(button(owner, 'Add a person')).toBeDisabled();
  await expect(owner.getByText('You cannot see this')).toBeVisible();

  await owner.goto('/settings/tokens');
  await button(owner, 'Make a token').click();
  await field(owner, 'Name').fill('Laptop');
  await button(owner, 'Make token').click();
  const script = createCaller(nixie.url, await owner.getByText(/^nixie_\S{43}$/).innerText());
  expect((await script.get('/me')).body.email).toBe(email);
  await expectAccessible(owner);

  await test.step('a stale form gives back no role', async () => {
    const { id } = (await script.get('/me')).body;
    const edit = async () => {
      await button(page, `Actions for ${email}`).click();
      await page.getByRole('menuitem', { name: /^Edit/ }).click();
    };
    const setRole = (role) => nixie.admin.patch(`/users/${id}`, { roles: [{ role, team: null }] });
    await edit();
    await setRole('viewer');
    await field(page, 'Name').fill('Sample Renamed');
    await button(page, 'Save').click();
    await expect(page.getByRole('row', { name: email })).toContainText(/Sample Renamed.*Viewer/);

    await edit();
    await field(page, 'Role 1').selectOption('Operator');
    await setRole('auditor');
    await expect(owner.getByRole('link', { name: 'Audit', exact: true })).toBeVisible();
    // Not a click, since the button is disabled if the page has already noticed.
    await field(page, 'Name').press('Enter');
    await expect(page.getByRole('group', { name: 'Their values' })).toContainText(
      'Auditor · all teams',
    );
    expect((await script.get('/me')).body.roles).toEqual([{ role: 'auditor', team: null }]);
    await button(page, 'Keep mine').click();
    await button(page, 'Save').click();
    await expect(page.getByRole('row', { name: email })).toContainText('Operator');
    await expect(owner.getByRole('link', { name: 'Audit', exact: true })).toBeHidden();
  });

  // An open page would notice the end of its session and navigate by itself.
  await owner.goto('about:blank');
  await test.step('an admin corrects their own email and gives up a role, in place', async () => {
    await nixie.admin.patch(`/users/${(await nixie.admin.get('/me')).body.id}`, {
      roles: [{ role: 'admin' }, { role: 'owner' }],
    });
    await page.reload();
    await button(page, `Actions for ${nixie.admin.email}`).click();
    await page.getByRole('menuitem', { name: /^Edit/ }).click();
    await field(page, 'Email').fill('corrected@example.com');
    await button(page, 'Remove role 1').click();
    await button(page, 'Save').click();
    await expect(page.getByRole('row', { name: 'corrected@example.com' })).toBeVisible();
    await page.getByRole('button', { name: /^Account:/ }).click();
    await expect(page.getByRole('menu')).toContainText(
      'corrected@example.comAdmin · all teamsLocal',
    );
    await page.keyboard.press('Escape');
  });
  await button(page, `Actions for ${email}`).click();
  await page.getByRole('menuitem', { name: 'Disable' }).click();
  await button(page, 'Disable').click();
  await expect(page.getByRole('row', { name: email })).toContainText('Disabled');
  expect((await script.get('/me')).status).toBe(401);
  await owner.goto('/settings/tokens');
  await expect(owner).toHaveURL(/\/sign-in/);
});

plainTest('behind a reverse proxy, links and writes use NIXIE_URL', async ({ page }) => {
  const proxy = await startProxy();
  const nixie = await startServerWithAdmin({ env: { NIXIE_URL: proxy.url } });
  proxy.passTo(nixie.url);
  const inbox = await startReceiver();
  const origins = new Set<string>();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));

  try {
    await page.goto(`${proxy.url}/settings/tokens`);
    await submitSignIn(page, nixie.admin.email, nixie.admin.password);
    await page.waitForURL(`${proxy.url}/settings/tokens`);
    await button(page, 'Make a token').click();
    await field(page, 'Name').fill('Shop');
    await field(page, 'Kind').selectOption('service');
    await button(page, 'Make token').click();

    const command = await page.getByText(/^curl /).innerText();
    expect(command).toContain(`${proxy.url}/api/v1/dead-letters`);
    const run = async () => {
      const options = { env: { ...process.env, no_proxy: '*' } };
      return JSON.parse((await promisify(execFile)('sh', ['-c', command], options)).stdout);
    };
    expect((await run()).items).toHaveLength(1);

    await button(page, 'I have copied it').click();
    await button(page, 'Revoke Shop').click();
    await button(page, 'Revoke').click();
    await expect(page.getByText('Revoked Shop')).toBeVisible();
    expect((await run()).status).toBe(401);
    expect([...origins]).toEqual([proxy.url]);

    await nixie.admin.post('/alert-channels', { slug: 'chat', kind: 'slack', url: inbox.url });
    await nixie.admin.post('/alert-channels/chat/test');
    expect(inbox.requests[0].body.toString()).toContain(`<${proxy.url}/|Open in Nixie>`);
  } finally {
    proxy.close();
    await inbox.close();
    await nixie.stop();
  }
});
