import { deadLetters, type DestinationRow } from '@/db/schema';
import type { StopReason } from '@/domain/causes/category';
import type { Sensitivity } from '@/domain/destinations/delivery-policy';
import { chooseOwner } from '@/domain/destinations/owner-rules';
import type { BodyGone } from '@/domain/destinations/replies';
import { sensitivityOfItem } from '@/domain/destinations/sensitivity-rules';
import type { EventFields } from '@/domain/events/report';
import { hidesAnything, type EventMask } from '@/domain/masking/policy';
import { UNKNOWN_VALUES } from '@/domain/masking/text';
import type { Locked } from '../../destinations/lock';
import { bodyAt } from '../../destinations/payloads/packed';
import { insertRows, takeIds } from '../../platform/bulk';
import { meanwhile } from '../../platform/together';
import { assignGroups, type Cause } from '../groups/assign';
import type { WithFields } from '../groups/fields';
import { maskPolicyOf } from '../masks/payload';
import { readForIndex } from '../masks/tasks';
import { indexForSearch, type Searchable } from '../search/index-items';
import type { FailedAttempt } from './history';

export interface StoredEvent extends EventFields {
  key: number;
  body: Uint8Array;
}

export interface Opening {
  event: StoredEvent;
  /** The latest failure, whose `count` and `firstAt` cover all tries so far. */
  failure: FailedAttempt;
  stopReason: StopReason;
  movedFrom?: string;
  /** For an event that Nixie received: what it was stored under, and what its own sends left behind. */
  sensitivity?: Sensitivity;
  eventMask?: EventMask;
  bodyGone?: BodyGone | null;
  earlier?: { lastSendAt: Date | null; hasUnknownOutcome: boolean };
}

/** A dead letter that is yet to be stored, and what it is grouped and found by. */
type NewItem = Cause & {
  row: typeof deadLetters.$inferInsert & WithFields;
  payloadTokens: string;
};

async function readOpening(destination: DestinationRow, opening: Opening): Promise<NewItem> {
  const { event, failure, stopReason, bodyGone, eventMask = null, earlier } = opening;
  const { category, status, message, at } = failure;
  const firstAt = failure.firstAt ?? at;
  const stored = { sensitivity: opening.sensitivity ?? 'standard', eventType: event.type };
  const row = {
    id: 0,
    groupId: 0,
    destination: destination.slug,
    movedFrom: opening.movedFrom ?? null,
    owner: chooseOwner(destination, event),
    sensitivity: sensitivityOfItem(destination, stored),
    eventMask,
    bodyGone: bodyGone ?? null,
    eventKey: event.key,
    source: event.source,
    eventId: event.id,
    eventType: event.type,
    eventTime: event.time,
    orderingKey: event.orderingKey,
    category,
    status,
    stopReason,
    firstAttemptAt: firstAt,
    lastAttemptAt: at,
    attemptCount: failure.count,
    lastSendAt: earlier?.lastSendAt,
    hasUnknownOutcome: earlier?.hasUnknownOutcome ?? category === 'outcome_unknown',
  };
  const policy = maskPolicyOf(destination, row);
  const bodies = bodyGone ? [] : [bodyAt(destination, event.type, event)];
  const also = bodyGone && hidesAnything(policy) ? [UNKNOWN_VALUES] : [];
  const { maskedMessage, payloadTokens } = await readForIndex(
    { policy, bodies, also },
    bodies,
    message,
    event.headers,
  );
  const alertTeam =
    stopReason === 'redelivery' || stopReason === 'taken_over' ? undefined : row.owner;
  return { row, category, status, firstAt, at, alertTeam, maskedMessage, payloadTokens };
}

/** The database indexes this many while the next are read. */
const ITEMS_PER_WRITE = 200;

function toSearchable({ row, maskedMessage, payloadTokens }: NewItem): Searchable {
  const { id, eventId, source, eventType, orderingKey = null } = row;
  return {
    id,
    metadata: [eventId, source, eventType, orderingKey, maskedMessage],
    payload: payloadTokens,
  };
}

/** Makes a dead letter of each stored event, none of which has one here yet. Gives ids in order. */
export async function openDeadLetters(
  locked: Locked,
  openings: Opening[],
  takenIds?: number[],
): Promise<number[]> {
  const { tx, destination } = locked;
  const ids = takenIds ?? (await takeIds(tx, deadLetters, 'id', openings.length));
  const items: NewItem[] = [];
  let writing = Promise.resolve();
  for (let start = 0; start < openings.length; start += ITEMS_PER_WRITE) {
    await meanwhile([writing], async () => {
      for (const opening of openings.slice(start, start + ITEMS_PER_WRITE))
        items.push(await readOpening(destination, opening));
    });
    const read = items.slice(start);
    for (const [index, { row }] of read.entries()) row.id = Number(ids[start + index]);
    writing = indexForSearch(tx, read.map(toSearchable), 'new');
  }
  const memberships = await meanwhile([writing], () => assignGroups(locked, items));
  const rows = items.map(({ row }, index) => Object.assign(row, memberships[index]));
  await insertRows(tx, deadLetters, rows, {
    id: 'bigint',
    destination: 'text',
    movedFrom: 'text',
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
    failureCategory: 'text',
    status: 'int',
    stopReason: 'text',
    firstAttemptAt: 'timestamptz',
    lastAttemptAt: 'timestamptz',
    attemptCount: 'int',
    lastSendAt: 'timestamptz',
    hasUnknownOutcome: 'boolean',
  });
  return ids;
}
