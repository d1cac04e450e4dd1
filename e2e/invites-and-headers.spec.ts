import { freePort } from '@/test/support/free-port';
import { watchContext } from './support/browser';
import { expect, expectAccessible, signIn, test as base } from './support/fixtures';
import { startServerWithAdmin } from './support/server';

/** Beside a provider that is never asked, since passwords have to work while one is away. */
const test = base.extend({
  server: async ({ host }, use) => {
    const env = {
      NIXIE_OIDC_ISSUER: `http://127.0.0.1:${await freePort()}`,
      NIXIE_OIDC_CLIENT_ID: 'nixie',
      NIXIE_OIDC_CLIENT_SECRET: 'a sample client secret',
      NIXIE_OIDC_ROLES: 'it=admin',
    };
    const server = await startServerWithAdmin({ host, env });
    await use(server);
    await server.stop();
  },
});

const PASSWORD = 'a sample password';

test('a link lets a person in once, and pages run only Nixie’s own scripts', async ({
  page,
  nixie,
  browser,
}) => {
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const email = 'operator@example.com';
  const row = page.getByRole('row', { name: email });
  const shownLink = page.getByText(/\/invite#/);
  async function act(item: string, verb: string) {
    await button(`Actions for ${email}`).click();
    await page.getByRole('menuitem', { name: item }).click();
    await button(verb).click();
  }
  const context = await browser.newContext({ baseURL: nixie.url });
  const faults = await watchContext(context);
  const guest = await context.newPage();

  await signIn(page, nixie.admin, '/settings/people');
  await button('Add a person').click();
  await page.getByLabel('Name', { exact: true }).fill('Sample Operator');
  await page.getByLabel('Email', { exact: true }).fill(email);
  await button('Add person').click();
  await expect(page.getByLabel('Team of role 1')).toBeFocused();
  await page.getByLabel('Team of role 1').selectOption('default');
  await button('Add person').click();
  await expect(row).toContainText('Viewer · default');
  await expect(row).toContainText('Link not used yet');
  await expectAccessible(page);

  await guest.goto(await shownLink.innerText());
  await guest.getByLabel('Password', { exact: true }).fill(PASSWORD);
  await guest.getByLabel('Type it again').fill(PASSWORD);
  await expectAccessible(guest);
  await guest.getByRole('button', { name: 'Save and sign in' }).click();
  await guest.waitForURL('/');
  await guest.goto(await shownLink.innerText());
  await expect(guest.getByText('This link has been used')).toBeVisible();

  await page.reload();
  await act('Reset password with a link', 'Reset password');
  await expect(shownLink).toBeVisible();
  expect((await guest.request.get('/api/v1/me')).status()).toBe(401);
  await act('Withdraw the link', 'Withdraw');
  await expect(row).toContainText('Single sign-on, not used yet');
  expect(faults).toEqual([]);

  await test.step('the policy', async () => {
    const headersOf = async (path: string) => (await guest.request.get(path)).headers();
    const paths = ['/', '/', '/no-such-page', '/api/v1/me', '/healthz', '/in/none'];
    const replies = await Promise.all(paths.map(headersOf));
    for (const headers of replies) {
      expect(headers).toMatchObject({
        'x-content-type-options': 'nosniff',
        'cross-origin-opener-policy': 'same-origin',
        'cross-origin-resource-policy': 'same-origin',
        'permissions-policy': expect.stringContaining('camera=()'),
        'content-security-policy': expect.stringMatching(/^default-src 'none';.*frame-ancestors/),
      });
    }
    const scripts = replies.map(
      (headers) => /script-src [^;]*/.exec(headers['content-security-policy'])?.[0],
    );
    expect(scripts[0]).toMatch(/^script-src 'nonce-\S{24}' 'strict-dynamic'$/);
    expect(scripts[1]).not.toBe(scripts[0]);

    await guest.goto('/no-such-page');
    await expect(guest.getByText('No such address')).toBeVisible();
    expect(faults).toEqual([]);
    await guest.evaluate(() => {
      document.body.insertAdjacentHTML('beforeend', '<img src="data:," onerror="window.ran = 1">');
    });
    await expect
      .poll(() => faults)
      .toEqual([expect.stringContaining('blocked inline (script-src')]);
    expect(await guest.evaluate('window.ran')).toBeUndefined();
  });
  await context.close();
});
