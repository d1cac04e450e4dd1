import { isUnknown, type Findings } from '../history';
import { DESTINATIONS } from '../plan';

export function* checkDelivered({ histories, unfinishedBatches }: Findings): Iterable<string> {
  for (const { id, sent, stored, arrivals } of histories) {
    if (!sent) continue;
    if (stored.length !== 1) {
      yield `${id} was acknowledged, and is stored ${stored.length} times`;
      continue;
    }
    const [{ state }] = stored;
    const isThere = arrivals.some(
      ({ isCommitted, destination }) => isCommitted && destination === sent.destination,
    );
    if (state === 'resolved' && !isThere)
      yield `${id} counts as delivered, but the receiver lacks it`;
    if (state !== 'resolved' && state !== 'open') yield `${id} is ${state}`;
  }
  for (const { id, status } of unfinishedBatches) yield `Batch ${id} is still ${status}`;
}

export function* checkBytes({ histories }: Findings): Iterable<string> {
  for (const { id, sent, stored, arrivals } of histories) {
    const differs = ({ digest }: { digest: string }): boolean => digest !== sent?.digest;
    if (stored.some(differs)) yield `${id} is stored with bytes that were not sent`;
    if (arrivals.some(differs)) yield `${id} arrived with bytes that were not sent`;
  }
}

export function* checkRepeats({ histories, attemptOf }: Findings): Iterable<string> {
  for (const { id, attempts, arrivals } of histories) {
    for (const arrival of arrivals) {
      const attempt = attemptOf.get(arrival);
      if (!attempt) yield `${id} arrived (receipt ${arrival.receipt}) with no attempt on record`;
      else if (attempt.status !== null && attempt.status !== arrival.status) {
        yield `${id} was answered ${arrival.status}, and ${attempt.status} is on record`;
      }
    }
    for (const [n, repeat] of attempts.slice(1).entries()) {
      const { category, writtenAt } = attempts[n];
      if (category === null) yield `${id} was sent again after a recorded success`;
      if (repeat.claimedAt < writtenAt) yield `${id} was sent again before a result was on record`;
    }
  }
}

export function* checkKeys({ histories }: Findings): Iterable<string> {
  for (const [n, header] of ['Idempotency-Key', 'webhook-id'].entries()) {
    const owners = new Map<string, string>();
    for (const { id, arrivals } of histories) {
      const keys = new Set(arrivals.map((arrival) => arrival.keys[n]));
      if (keys.size > 1) yield `${id} arrived with ${keys.size} values of ${header}`;
      for (const key of keys) {
        if (owners.has(key)) yield `${id} and ${owners.get(key)} share the ${header} ${key}`;
        owners.set(key, id);
      }
    }
  }
}

/** A new batch is a person's decision. Anything else is automatic. */
export function* checkUnknown({ histories }: Findings): Iterable<string> {
  for (const { id, sent, attempts } of histories) {
    if (!sent || DESTINATIONS[sent.destination].idempotent) continue;
    for (const [n, { batchId }] of attempts.slice(1).entries()) {
      if (isUnknown(attempts[n]) && (batchId === null || batchId === attempts[n].batchId)) {
        yield `${id} was sent again by itself after an unknown outcome`;
      }
    }
  }
}

/** Half the time that a claim outlives its timeout, which is the least that a stale result is late by. */
const STALE_AFTER_MS = 5000;

/** A result that is written on a later claim is older than that claim. */
export function* checkFencing({ arrivals, attempts, attemptOf }: Findings): Iterable<string> {
  for (const { eventId, claimedAt, writtenAt, durationMs } of attempts) {
    const heldMs = writtenAt - claimedAt;
    if (durationMs > heldMs + STALE_AFTER_MS) {
      yield `${eventId} has the result of a ${durationMs} ms send on a claim of ${heldMs} ms`;
    }
  }
  for (const attempt of attempts) {
    if (attempt.receipt === null) continue;
    const arrival = arrivals[attempt.receipt];
    if (!arrival || attemptOf.get(arrival) !== attempt || arrival.at < attempt.claimedAt) {
      yield `${attempt.eventId} has a reply (receipt ${attempt.receipt}) to another claim’s request`;
    }
  }
}

export function* checkOrder({ acknowledged, attempts }: Findings): Iterable<string> {
  const keyed = new Map(acknowledged.filter((e) => e.orderingKey).map((e) => [e.id, e]));
  const latestOf = new Map<string, (typeof attempts)[number]>();
  for (const attempt of attempts) {
    const event = keyed.get(attempt.eventId);
    if (!event) continue;
    const line = `${attempt.batchId} ${event.orderingKey}`;
    const latest = latestOf.get(line);
    latestOf.set(line, attempt);
    if (!latest || latest.eventId === event.id) continue;
    const wasDelivered = latest.category === null && latest.writtenAt <= attempt.claimedAt;
    if (!wasDelivered || keyed.get(latest.eventId)!.index > event.index) {
      yield `${event.id} went out of turn with ${latest.eventId} in batch ${attempt.batchId}`;
    }
  }
}
