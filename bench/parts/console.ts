import assert from 'node:assert/strict';
import type { Page } from 'playwright';
import { signIn } from '@/e2e/support/browser';
import { ADMIN } from '@/test/support/process';
import { timePage, visit, withPage } from '../support/browser';
import { atMost, figure, printHeading, printTable, verdict } from '../support/markdown';
import { middleOf } from '../support/rounds';

const LIST = '/dead-letters';
const MOVES = 30;
/** About as fast as someone reads a cause and presses the key again. */
const BETWEEN_MOVES_MS = 300;
const MOST_ROWS = 10_000;
const TARGETS = { scriptKb: 527, moveMs: 100, frameMs: 34 };

/** Runs in the page. It is usable once `j` moves the focus to a row. */
function watchForKeys() {
  window['usableAt'] = new Promise((resolve) => {
    requestAnimationFrame(function press() {
      document.body?.dispatchEvent(new KeyboardEvent('keydown', { key: 'j', bubbles: true }));
      if (document.activeElement?.matches('[data-row-link]')) resolve(performance.now());
      else requestAnimationFrame(press);
    });
  });
}

/** With an empty cache: the script that was asked for before the list was usable. */
async function weighScript(page: Page) {
  await page.goto('about:blank');
  await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache');
  const usableAt = await visit(page, LIST, 'usableAt');
  await page.waitForLoadState('networkidle');
  return page.evaluate((usableAt) => {
    const scripts = (
      performance.getEntriesByType('resource') as PerformanceResourceTiming[]
    ).filter(
      ({ name, startTime }) => new URL(name).pathname.endsWith('.js') && startTime < usableAt,
    );
    const kb = (size: 'decodedBodySize' | 'encodedBodySize') =>
      scripts.reduce((sum, script) => sum + script[size], 0) / 1000;
    return { kb: kb('decodedBodySize'), sentKb: kb('encodedBodySize') };
  }, usableAt);
}

/** Runs in the page: from `j` to the end of the frame that shows the next item with its body. */
function timeMove() {
  const openPanel = () =>
    document.querySelector('aside:has([aria-label="Body content"])')?.ariaLabel;
  const before = openPanel();
  const startedAt = performance.now();
  document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'j', bubbles: true }));
  return new Promise<number>((resolve) => {
    requestAnimationFrame(function look() {
      if ((openPanel() ?? before) === before) requestAnimationFrame(look);
      else setTimeout(() => resolve(performance.now() - startedAt));
    });
  });
}

async function timeMoves(page: Page) {
  await visit(page, LIST, 'usableAt');
  await page.keyboard.press('Enter');
  await page.getByRole('group', { name: 'Body content' }).waitFor();
  const moves: number[] = [];
  while (moves.length < MOVES) {
    await page.waitForTimeout(BETWEEN_MOVES_MS);
    moves.push(await page.evaluate(timeMove));
  }
  return { medianMs: middleOf(moves), slowestMs: Math.max(...moves) };
}

/** Runs in the page: scrolls by `step` pixels in each frame until `last` is drawn or the list ends. */
async function scrollList({ step, last }: { step: number; last: number }) {
  const table = document.querySelector('table');
  const frames: number[] = [];
  const isThere = () =>
    table.querySelector(`[aria-rowindex="${last + 1}"]:not(:has(:focus))`) ||
    (step > 0 && table.querySelector(`[aria-rowindex="${table.ariaRowCount}"]`));
  for (let before = await new Promise(requestAnimationFrame); !isThere();) {
    table.parentElement.scrollBy(0, step);
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - before);
    before = now;
  }
  return frames;
}

async function measureScrolling(page: Page) {
  await visit(page, LIST, 'usableAt');
  const browser = await page.context().newCDPSession(page);
  async function loadTo(last: number) {
    await page.evaluate(scrollList, { step: 600, last });
    await browser.send('HeapProfiler.collectGarbage');
    const { usedSize } = await browser.send('Runtime.getHeapUsage');
    const { nodes } = await browser.send('Memory.getDOMCounters');
    const rows = Math.min(
      last,
      Number(await page.locator('tr[aria-rowindex]').last().getAttribute('aria-rowindex')),
    );
    return { rows, heapMb: usedSize / 1e6, nodes };
  }
  const sizes = [await loadTo(MOST_ROWS / 10), await loadTo(MOST_ROWS)];
  // Three rows in each frame, as a wheel that is spun hard.
  const frames = await page.evaluate(scrollList, { step: -96, last: sizes[1].rows - 1000 });
  assert(frames.length > 100, 'The list did not scroll.');
  frames.sort((a, b) => a - b);
  return { sizes, medianMs: middleOf(frames), p99Ms: frames[Math.floor(frames.length * 0.99)] };
}

export function timeConsole(url: string) {
  return withPage(url, '[data-row-link]', async (page) => {
    await signIn(page, ADMIN);
    const rows = await timePage(page, LIST);
    await page.context().addInitScript(watchForKeys);
    return {
      version: page.context().browser().version(),
      rows,
      usable: await timePage(page, LIST, 'usableAt'),
      moves: await timeMoves(page),
      scrolling: await measureScrolling(page),
      script: await weighScript(page),
    };
  });
}

/** `peer` is when the pg-boss dashboard's page for one queue shows its rows. */
export function printConsole(
  { version, rows, usable, moves, scrolling, script }: Awaited<ReturnType<typeof timeConsole>>,
  peer: Awaited<ReturnType<typeof timePage>> | undefined,
) {
  const toPeer = (name: string, ours: typeof rows, target: number) =>
    Object.entries({ newTab: 'in a new tab', reload: 'on a reload' }).map(([way, words]) => [
      `${name} ${words}, ms`,
      figure(ours[way]),
      figure(peer?.[way]),
      ...(peer ? atMost(ours[way] / peer[way], target) : []),
    ]);
  const within = (name: string, value: number, target: number) => [
    name,
    figure(value),
    '',
    '',
    `at most ${target}`,
    verdict(value <= target),
  ];

  printHeading(`The console, in Chromium ${version}`);
  printTable(
    ['Measure', 'Nixie', 'pg-boss dashboard, one queue', 'To the peer', 'Target', 'Result'],
    [
      ...toPeer('First rows', rows, 1),
      ...toPeer('Usable', usable, 2),
      within('Script until usable, kB', script.kb, TARGETS.scriptKb),
      ['The same as it is sent, kB', figure(script.sentKb)],
      within('Item to item, median ms', moves.medianMs, TARGETS.moveMs),
      ['Item to item, slowest ms', figure(moves.slowestMs)],
      ['A frame while scrolling, median ms', figure(scrolling.medianMs)],
      within('A frame while scrolling, p99 ms', scrolling.p99Ms, TARGETS.frameMs),
    ],
  );
  printTable(
    ['Rows loaded', 'Script heap, MB', 'DOM nodes'],
    scrolling.sizes.map(({ rows, heapMb, nodes }) => [
      figure(rows),
      figure(heapMb, 1),
      figure(nodes),
    ]),
  );
}
