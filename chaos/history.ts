import type { Attempt, Evidence, StoredEvent } from './evidence';
import type { Arrival } from './receiver';
import type { SentEvent } from './sender';

/** All that anyone recorded of one event. */
export interface History {
  id: string;
  sent?: SentEvent;
  stored: StoredEvent[];
  attempts: Attempt[];
  arrivals: Arrival[];
}

export interface Findings extends Evidence {
  histories: History[];
  /** The attempt that accounts for each request. No attempt accounts for two. */
  attemptOf: Map<Arrival, Attempt>;
}

export function isUnknown({ category }: Attempt): boolean {
  return category === 'outcome_unknown';
}

/**
 * An attempt that stored a receipt names its request. Any other request takes the latest attempt that
 * was claimed before it arrived and that admits to not knowing, or has the status that it was given.
 */
function pair({ attempts, arrivals }: History, attemptOf: Findings['attemptOf']): void {
  const spare = attempts.filter(({ receipt }) => receipt === null);
  for (const arrival of arrivals) {
    const fits = (attempt: Attempt): boolean =>
      attempt.claimedAt <= arrival.at &&
      (attempt.status === null ? isUnknown(attempt) : attempt.status === arrival.status);
    const attempt =
      attempts.find(({ receipt }) => receipt === arrival.receipt) ?? spare.findLast(fits);
    if (!attempt) continue;
    attemptOf.set(arrival, attempt);
    if (attempt.receipt === null) spare.splice(spare.indexOf(attempt), 1);
  }
}

export function collate(evidence: Evidence): Findings {
  const byId = new Map<string, History>();
  function historyOf(id: string): History {
    const history = byId.get(id) ?? { id, stored: [], attempts: [], arrivals: [] };
    byId.set(id, history);
    return history;
  }

  for (const sent of evidence.acknowledged) historyOf(sent.id).sent = sent;
  for (const stored of evidence.stored) historyOf(stored.eventId).stored.push(stored);
  for (const attempt of evidence.attempts) historyOf(attempt.eventId).attempts.push(attempt);
  for (const arrival of evidence.arrivals) historyOf(arrival.eventId).arrivals.push(arrival);
  const histories = [...byId.values()];
  const attemptOf = new Map<Arrival, Attempt>();
  for (const history of histories) pair(history, attemptOf);
  return { ...evidence, histories, attemptOf };
}
