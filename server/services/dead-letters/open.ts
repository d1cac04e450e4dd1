import { deadLetters } from '@/db/schema';
import type { StopReason } from '@/domain/category';
import { higherSensitivity, type Sensitivity } from '@/domain/delivery-policy';
import type { EventMask } from '@/domain/mask-policy';
import { UNKNOWN_VALUES } from '@/domain/mask-text';
import { hidesAnything, maskBody, maskText } from '@/domain/masking';
import { chooseOwner } from '@/domain/owner-rules';
import type { BodyGone } from '@/domain/retention';
import { sensitivityOfType } from '@/domain/sensitivity-rules';
import { insertRows, withNewIds } from '../bulk';
import type { Locked } from '../destinations/lock';
import { assignGroups } from '../groups/assign';
import type { FailedAttempt } from './history';
import { maskPolicyOf } from './payload';
import { indexForSearch } from './search-index';

export interface StoredEvent {
  key: number;
  source: string;
  id: string;
  type: string | null;
  time: Date | null;
  orderingKey: string | null;
  body: Uint8Array;
}

export interface Opening {
  event: StoredEvent;
  /** The latest failure, whose `count` and `firstAt` cover all tries so far. */
  failure: FailedAttempt;
  stopReason: StopReason;
  /** For an event that Nixie received: what it was stored under, and what its own sends left behind. */
  sensitivity?: Sensitivity;
  eventMask?: EventMask;
  bodyGone?: BodyGone | null;
  earlier?: { lastSendAt: Date | null; hasUnknownOutcome: boolean };
}

/** Makes a dead letter of each stored event, none of which has one here yet. Gives ids in order. */
export async function openDeadLetters(locked: Locked, openings: Opening[]): Promise<number[]> {
  const { tx, destination } = locked;

  const numbered = await withNewIds(tx, deadLetters, 'id', openings);
  const items = await assignGroups(
    locked,
    numbered.map(({ id, row: { event, failure, stopReason, earlier, ...row } }) => {
      const sensitivity = higherSensitivity(
        sensitivityOfType(destination, event.type),
        row.sensitivity ?? 'standard',
      );
      const eventMask = row.eventMask ?? null;
      const policy = maskPolicyOf(destination, { sensitivity, eventMask });
      const { hiddenValues, visibleValues } = row.bodyGone
        ? { hiddenValues: hidesAnything(policy) ? [UNKNOWN_VALUES] : [], visibleValues: [] }
        : maskBody(event.body, policy);
      const { category, status, message, at } = failure;
      const maskedMessage = message && maskText(message, hiddenValues);
      const firstAt = failure.firstAt ?? at;
      const owner = chooseOwner(destination, event);
      const isByOperator = stopReason === 'redelivery' || stopReason === 'taken_over';
      return {
        id,
        event,
        owner,
        alertTeam: isByOperator ? undefined : owner,
        visibleValues,
        category,
        status,
        maskedMessage,
        firstAt,
        at,
        stopReason,
        count: failure.count,
        sensitivity,
        eventMask,
        bodyGone: row.bodyGone,
        earlier,
      };
    }),
  );

  await insertRows(
    tx,
    deadLetters,
    items.map(({ event, ...item }) => ({
      ...item,
      destination: destination.slug,
      eventKey: event.key,
      source: event.source,
      eventId: event.id,
      eventType: event.type,
      eventTime: event.time,
      orderingKey: event.orderingKey,
      firstAttemptAt: item.firstAt,
      lastAttemptAt: item.at,
      attemptCount: item.count,
      lastSendAt: item.earlier?.lastSendAt,
      hasUnknownOutcome: item.earlier?.hasUnknownOutcome ?? item.category === 'outcome_unknown',
    })),
    {
      id: 'bigint',
      destination: 'text',
      owner: 'text',
      sensitivity: 'sensitivity',
      eventMask: 'text',
      bodyGone: 'text',
      eventKey: 'bigint',
      source: 'text',
      eventId: 'text',
      eventType: 'text',
      eventTime: 'timestamptz',
      orderingKey: 'text',
      groupId: 'bigint',
      category: 'text',
      status: 'int',
      stopReason: 'text',
      firstAttemptAt: 'timestamptz',
      lastAttemptAt: 'timestamptz',
      attemptCount: 'int',
      lastSendAt: 'timestamptz',
      hasUnknownOutcome: 'boolean',
    },
  );
  await indexForSearch(
    tx,
    items.map(({ id, event, maskedMessage, visibleValues }) => ({
      id,
      metadata: [event.id, event.source, event.type, event.orderingKey, maskedMessage],
      payload: visibleValues,
    })),
    'replace',
  );
  return items.map(({ id }) => id);
}
