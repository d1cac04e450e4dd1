export const DAY_MS = 86_400_000;

/** How long a rule's approval lasts. */
export const APPROVAL_DAYS = { usual: 30, most: 90 };

/** A rule reaches no further back than its look back shows. */
export const REACH_DAYS = 7;

/** The least that a wait grows from, so that a rule with no delay still backs off. */
export const LEAST_RETRY_MS = 1000;

/** The wait before an item's next try, after it has had this many. */
export function waitBeforeTry(afterMs: number, tries: number): number {
  return tries === 0 ? afterMs : Math.min(DAY_MS, Math.max(afterMs, LEAST_RETRY_MS) * 2 ** tries);
}
