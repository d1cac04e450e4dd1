import type { Page } from '@playwright/test';
import { createCaller } from '@/test/support/client';
import { expect, expectAccessible, test as base } from './support/fixtures';
import { startProvider } from './support/oidc';
import { startServer } from './support/server';

const test = base.extend<{ provider: Awaited<ReturnType<typeof startProvider>> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  provider: async ({}, use) => {
    const provider = await startProvider();
    await use(provider);
    provider.close();
  },
  server: async ({ host, provider }, use) => {
    const NIXIE_OIDC_ROLES = 'cn=admins,ou=it=admin; on call=operator:default,auditor';
    const env = { ...provider.settings, NIXIE_OIDC_ROLES, NIXIE_PASSWORDS: 'off' };
    const server = await startServer({ host, env });
    provider.serve(server.url);
    await use(server);
    await server.stop();
  },
});

const BUTTON = { name: 'Sign in with Sample Provider' };

async function signInAs(page: Page, subject: string, path = '/settings/account') {
  await page.goto('about:blank');
  await page.context().clearCookies();
  await page.goto(`/sign-in?callbackUrl=${encodeURIComponent(path)}`);
  await page.getByRole('button', BUTTON).click();
  await page.getByRole('link', { name: subject, exact: true }).click();
}

test('with passwords off, the provider’s groups say who gets in and as what @slow', async ({
  page,
  provider,
  server,
}) => {
  const { accounts } = provider;
  const person = (name: string, groups: string[]) => {
    const email = `${name.toLowerCase()}@example.com`;
    return { name: `Sample ${name}`, email, email_verified: true, groups };
  };
  accounts.admin = person('Admin', ['cn=admins,ou=it']);
  accounts.operator = person('Operator', ['on call', 'everyone']);
  expect(server.output()).toContain('Give a group that role in NIXIE_OIDC_ROLES');
  expect(server.output()).not.toContain('/setup');

  await signInAs(page, 'operator');
  await expect(page).toHaveURL('/settings/account');
  await expect(page.getByRole('main')).toContainText('Operator · default');
  await expect(page.getByRole('main')).toContainText('have no password here');
  expect(Object.fromEntries(provider.asked[0])).toMatchObject({
    code_challenge_method: 'S256',
    state: expect.any(String),
    nonce: expect.any(String),
  });
  const made = await page.request.post('/api/v1/tokens', { data: { name: 'Laptop' } });
  const script = createCaller(server.url, (await made.json()).token);
  expect((await script.get('/audit')).status).toBe(200);

  accounts.operator.groups = ['everyone'];
  await signInAs(page, 'operator');
  await expect(page.getByText('You are in no group that has a role in Nixie')).toBeVisible();
  expect(new URL(page.url()).searchParams.get('callbackUrl')).toMatch(/\/settings\/account$/);
  await expect(page.getByLabel('Password')).toHaveCount(0);
  await expectAccessible(page);
  expect((await script.get('/audit')).status).toBe(403);
  expect((await page.request.get('/api/v1/me')).status()).toBe(401);

  await signInAs(page, 'admin', '/audit');
  await expect(page.getByText('changed the roles of operator@example.com')).toBeVisible();
  await expect(page.getByText(/refused the single sign-on of operator@/)).toBeVisible();
  await page.goto('/settings/people');
  await page.getByRole('button', { name: 'Actions for operator@example.com' }).click();
  await expect(page.getByRole('menuitem', { name: /password/ })).toHaveCount(0);
  await page.getByRole('menuitem', { name: 'Disable' }).click();
  await page.getByRole('button', { name: 'Disable' }).click();
  await expect(page.getByRole('row', { name: 'operator@' })).toContainText('Disabled');

  accounts.operator.groups = ['on call'];
  await signInAs(page, 'operator');
  await expect(page.getByText('This account is disabled')).toBeVisible();
  await signInAs(page, 'cancel');
  await expect(page.getByText('The provider did not sign you in')).toBeVisible();

  // A reply to a sign-in that this browser no longer remembers starting.
  await page.getByRole('button', BUTTON).click();
  const choice = page.getByRole('link', { name: 'admin' });
  await choice.waitFor();
  await page.context().clearCookies({ name: 'next-auth.state' });
  await choice.click();
  await expect(page.getByText('Signing in did not finish')).toBeVisible();
  expect(await (await page.request.get('/api/auth/providers')).json()).toEqual({
    oidc: expect.anything(),
  });

  provider.close();
  await page.getByRole('button', BUTTON).click();
  await expect(page.getByText('The sign-in provider could not be reached')).toBeVisible();
  expect(server.output()).toContain('ECONNREFUSED');
  expect(server.output()).not.toContain(provider.settings.NIXIE_OIDC_CLIENT_SECRET);
});
