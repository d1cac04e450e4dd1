import { chromium, type Page } from 'playwright';
import config from '@/playwright.config.js';
import { provideChromium } from '@/scripts/provide-tools.js';
import { takeMedians } from './sample';

/** Chromium keeps a script's compiled code only once it has run it twice. */
const VISITS_TO_CACHE = 2;

interface Site {
  url: string;
  /** Matches something in a row of results, and nothing before there is one. */
  rowSelector: string;
  paths: Record<string, string>;
  prepare?(page: Page): Promise<void>;
}

/** Runs in the page, whose clock starts with the navigation. */
function watchForRows(selector: string) {
  window['rowsVisibleAt'] = new Promise((resolve) => {
    requestAnimationFrame(function look() {
      if (document.querySelector(selector)?.checkVisibility()) resolve(performance.now());
      else requestAnimationFrame(look);
    });
  });
}

/** The median time from a fresh navigation to the first frame with rows, with scripts cached. */
export async function timePages({ url, rowSelector, paths, prepare }: Site) {
  if (!(await provideChromium())) throw new Error('Timing pages needs Chromium.');
  const browser = await chromium.launch(config.use.launchOptions);
  try {
    const page = await browser.newPage({ baseURL: url, viewport: config.use.viewport });
    await page.addInitScript(watchForRows, rowSelector);
    await prepare?.(page);
    async function open(path: string) {
      await page.goto('about:blank');
      await page.goto(path);
      const visibleAt = await page.waitForFunction(() => window['rowsVisibleAt']);
      return (await visibleAt.jsonValue()) as number;
    }
    for (let visit = 0; visit < VISITS_TO_CACHE; visit += 1) await open(Object.values(paths)[0]);
    const samplers = Object.entries(paths).map(([name, path]) => [name, () => open(path)]);
    return { version: browser.version(), ms: await takeMedians(Object.fromEntries(samplers)) };
  } finally {
    await browser.close();
  }
}
