import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, type BrowserContext, type Page } from '@playwright/test';
import type * as Axe from 'axe-core';

const LOOPBACK = ['127.0.0.1', 'localhost'];
const BLOCKED = 'The content security policy blocked';
const WCAG_22_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
const COLOUR_RULES = ['color-contrast', 'link-in-text-block'];
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** In the page, once `AXE` has run there. */
declare const axe: typeof Axe;

/** Gives a list that fills with outside requests, page errors and what the security policy blocked. */
export async function watchContext(context: BrowserContext) {
  const faults: string[] = [];
  context.on('request', (request) => {
    const { protocol, hostname, href } = new URL(request.url());
    if (protocol.startsWith('http') && !LOOPBACK.includes(hostname)) {
      faults.push(`A page asked for ${href}`);
    }
  });
  context.on('weberror', (error) => faults.push(`A page threw ${error.error().stack}`));
  await context.addInitScript((mark) => {
    addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI, sourceFile }) =>
      console.error(`${mark} ${blockedURI} (${effectiveDirective}) in ${sourceFile}`),
    );
  }, BLOCKED);
  // What the server drew takes no input until it has hydrated. Hidden, it is what tests wait for.
  await context.addInitScript(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync('body > [inert] { visibility: hidden }');
    document.adoptedStyleSheets.push(sheet);
  });
  context.on('console', (message) => {
    if (message.text().startsWith(BLOCKED)) faults.push(message.text());
  });
  return faults;
}

type Credentials = { email: string; password: string };

async function signOut(page: Page) {
  // A page that is still open would notice the lost session and navigate by itself.
  if (page.url() !== 'about:blank') await page.goto('about:blank');
  await page.context().clearCookies();
}

/** Sends what the form would, in place of whoever was signed in, and opens `path`. */
export async function signIn(page: Page, { email, password }: Credentials, path = '/') {
  await signOut(page);
  const { csrfToken } = await (await page.request.get('/api/auth/csrf')).json();
  const form = { csrfToken, email, password, json: 'true' };
  const reply = await page.request.post('/api/auth/callback/credentials', { form });
  expect(reply.status(), await reply.text()).toBe(200);
  await page.goto(path);
}

/** The same by typing, for the tests of the form. */
export async function signInByForm(page: Page, who: Credentials, path = '/') {
  await signOut(page);
  await page.goto(`/sign-in?callbackUrl=${encodeURIComponent(path)}`);
  await page.getByLabel('Email').fill(who.email);
  await page.getByLabel('Password', { exact: true }).fill(who.password);
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
  await page.waitForURL((url) => url.pathname !== '/sign-in');
}

/** Runs in the page. axe parses the same few colours for every node, which is a quarter of its work. */
function rememberColours() {
  const { prototype } = axe.commons.color.Color;
  const { parseString } = prototype;
  const parsed = new Map();
  prototype.parseString = function (text: string) {
    if (!parsed.has(text)) {
      const { r, g, b, alpha } = parseString.call(this, text);
      parsed.set(text, { r, g, b, alpha });
    }
    return Object.assign(this, parsed.get(text));
  };
}

async function loadAxe(page: Page) {
  if (await page.evaluate(() => typeof axe !== 'undefined')) return;
  await page.evaluate(`${AXE};0`);
  await page.evaluate(rememberColours);
}

/** Checks the page as it stands against WCAG 2.2 AA. */
export async function expectAccessible(page: Page, { coloursOnly = false } = {}) {
  // Half-way through a fade, text has less contrast than anyone will read it at.
  await page.waitForFunction(() =>
    document
      .getAnimations()
      .every((a) => a.playState !== 'running' || a.effect.getTiming().iterations === Infinity),
  );
  await loadAxe(page);
  const runOnly: Axe.RunOnly = coloursOnly
    ? { type: 'rule', values: COLOUR_RULES }
    : { type: 'tag', values: WCAG_22_AA };
  const found = await page.evaluate(async (runOnly) => {
    // Every rule runs on every node. What is saved is describing the nodes that pass.
    const { violations } = await axe.run({
      runOnly,
      resultTypes: ['violations'],
      selectors: false,
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(
        ({ html, failureSummary }) => `${id}: ${html.slice(0, 200)}
${failureSummary}`,
      ),
    );
  }, runOnly);
  expect(found).toEqual([]);
}
