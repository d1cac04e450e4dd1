import { AxeBuilder } from '@axe-core/playwright';
import { expect, type BrowserContext, type Page } from '@playwright/test';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];
const BLOCKED = 'The content security policy blocked';
const WCAG_22_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];

/**
 * Aborts whatever would leave this computer. The list it gives fills with those, with page errors and
 * with whatever the content security policy blocked.
 */
export async function watchContext(context: BrowserContext) {
  const faults: string[] = [];
  await context.route(
    (url) => !LOOPBACK.includes(url.hostname),
    (route) => {
      faults.push(`A page asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  context.on('weberror', (error) => faults.push(`A page threw ${error.error().stack}`));
  await context.addInitScript((mark) => {
    addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI, sourceFile }) =>
      console.error(`${mark} ${blockedURI} (${effectiveDirective}) in ${sourceFile}`),
    );
  }, BLOCKED);
  context.on('console', (message) => {
    if (message.text().startsWith(BLOCKED)) faults.push(message.text());
  });
  return faults;
}

/** Signs in through the form, in place of whoever was signed in, and lands on `path`. */
export async function signIn(page: Page, who: { email: string; password: string }, path = '/') {
  // A page that is still open would notice the lost session and navigate by itself.
  await page.goto('about:blank');
  await page.context().clearCookies();
  await page.goto(`/sign-in?callbackUrl=${encodeURIComponent(path)}`);
  await page.getByLabel('Email').fill(who.email);
  await page.getByLabel('Password', { exact: true }).fill(who.password);
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
  await page.waitForURL((url) => url.pathname !== '/sign-in');
}

/** Checks the page as it stands against WCAG 2.2 AA. */
export async function expectAccessible(page: Page) {
  // Half-way through a fade, text has less contrast than anyone will read it at.
  await page.waitForFunction(() =>
    document
      .getAnimations()
      .every((a) => a.playState !== 'running' || a.effect.getTiming().iterations === Infinity),
  );
  // Every rule runs on every node. What is saved is describing the nodes that pass, and the extra
  // tab that gathers results from frames, of which the console has none.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ['violations'] }).setLegacyMode();
  const { violations } = await axe.withTags(WCAG_22_AA).analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)}\n${failureSummary}`),
  );
  expect(found).toEqual([]);
}
