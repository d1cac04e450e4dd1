import { chromium, type BrowserContext, type Page } from 'playwright';
import config from '@/playwright.config.js';
import { provideChromium } from '@/scripts/provide-tools.js';
import { takeMedians } from './sample';

/** Chromium keeps a script's compiled code only once it has run it twice. */
const VISITS_TO_CACHE = 2;
/** For the last visit's own work to end, so that it is not charged to the next. */
const REST_MS = 700;

/** Runs in the page, whose clock starts with the navigation. */
function watchForRows(selector: string) {
  window['rowsVisibleAt'] = new Promise((resolve) => {
    requestAnimationFrame(function look() {
      if (document.querySelector(selector)?.checkVisibility()) resolve(performance.now());
      else requestAnimationFrame(look);
    });
  });
}

/** Lends `work` a page on that site, which notes when `rowSelector` first matches something. */
export async function withPage<Result>(
  url: string,
  rowSelector: string,
  work: (page: Page) => Promise<Result>,
) {
  if (!(await provideChromium())) throw new Error('Timing pages needs Chromium.');
  const { executablePath, args } = config.use.launchOptions;
  // Scripts run as they do for a user, without the tests' limit on optimising.
  const usual = args.filter((flag) => !flag.startsWith('--js-flags'));
  const browser = await chromium.launch({ executablePath, args: usual });
  try {
    const context = await browser.newContext({ baseURL: url, viewport: config.use.viewport });
    await context.addInitScript(watchForRows, rowSelector);
    return await work(await context.newPage());
  } finally {
    await browser.close();
  }
}

/** Loads a page whole, and gives what the promise of that name in it comes to. */
export async function visit(page: Page, path: string, promised = 'rowsVisibleAt'): Promise<number> {
  await page.waitForTimeout(REST_MS);
  await page.goto(path, { waitUntil: 'commit' });
  return page.evaluate((name) => window[name], promised);
}

async function visitInNewTab(context: BrowserContext, path: string, promised?: string) {
  const tab = await context.newPage();
  return visit(tab, path, promised).finally(() => tab.close());
}

/**
 * The median time from the start of a navigation, with scripts cached. A new tab has a new renderer
 * process, and a reload has a warm one. A visit from a blank page would not compare like with like:
 * it gets a new process only from a site that sends `Cross-Origin-Opener-Policy`, as Nixie does.
 */
export async function timePage(page: Page, path: string, promised?: string) {
  for (let count = 0; count < VISITS_TO_CACHE; count += 1) {
    await page.goto(path, { waitUntil: 'networkidle' });
  }
  const medians = await takeMedians(
    {
      reload: () => visit(page, path, promised),
      newTab: () => visitInNewTab(page.context(), path, promised),
    },
    { least: 9 },
  );
  return medians as Record<'reload' | 'newTab', number>;
}
