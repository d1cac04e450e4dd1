import { and, asc, eq, sql, type SQL } from 'drizzle-orm';
import type { Database, Queryable } from '@/db/database';
import {
  deadLetters,
  events,
  revisions,
  type DeadLetterRow,
  type DestinationRow,
} from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { reaches } from '@/domain/access/limits';
import { maskHeaders } from '@/domain/masking/payload';
import { removeCredentials } from '@/domain/masking/text';
import type { Header } from '@/domain/payloads/header';
import { bodyAt } from '../../destinations/payloads/packed';
import { originalIsGone } from '../../lifecycle/masks/gone';
import { latestFailureText } from '../../lifecycle/masks/latest-failure';
import { loadHidden } from '../../lifecycle/masks/payload';
import { maskError, maskHeaderLists, showStored, type Hidden } from '../../lifecycle/masks/tasks';
import { isAnyOf } from '../../platform/bulk';
import { loadDestinations } from './select';

const ITEMS_PER_PAGE = 500;
/** A page ends with the item that takes it past this. */
const BYTES_PER_PAGE = 4 * 1024 * 1024;

export type WhichRevision = 'current' | 'original';

export interface ExportedItem {
  item: DeadLetterRow;
  revision: number;
  message: string | null;
  /** `masked` only if something in this item was hidden. */
  payload: 'shown' | 'masked' | 'denied' | 'gone';
  headers: Header[] | null;
  body: Uint8Array | null;
}

interface Stored {
  item: DeadLetterRow;
  revision: number;
  message: string | null;
  headers: Header[];
  body: Buffer;
  gone: boolean;
}

function correctionOf(which: WhichRevision): SQL | undefined {
  return and(
    eq(revisions.deadLetterId, deadLetters.id),
    eq(revisions.revision, which === 'current' ? deadLetters.revision : sql`0`),
  );
}

/** The first of these ids, as many as fit in a page. */
async function fitPage(db: Queryable, ids: number[]): Promise<number[]> {
  const sizes = await db
    .select({
      id: deadLetters.id,
      bytes: sql<number>`length(${events.body}) + octet_length(${events.headers}) + coalesce(length(${revisions.body}), 0)`,
    })
    .from(deadLetters)
    .innerJoin(events, eq(events.key, deadLetters.eventKey))
    .leftJoin(revisions, correctionOf('current'))
    .where(isAnyOf(deadLetters.id, ids))
    .orderBy(asc(deadLetters.id));
  if (sizes.length < ids.length) throw new Error('A dead letter went missing during its export.');
  let bytesBefore = 0;
  const page: number[] = [];
  for (const { id, bytes } of sizes) {
    if (bytesBefore >= BYTES_PER_PAGE) break;
    page.push(id);
    bytesBefore += bytes;
  }
  return page;
}

function loadStored(db: Queryable, ids: number[], which: WhichRevision): Promise<Stored[]> {
  return db
    .select({
      item: deadLetters,
      revision: sql<number>`coalesce(${revisions.revision}, 0)`,
      message: latestFailureText,
      headers: sql`coalesce(${revisions.headers}, ${events.headers})`.mapWith(events.headers),
      body: sql`coalesce(${revisions.body}, ${events.body})`.mapWith(events.body),
      gone: sql<boolean>`case when ${revisions.revision} is null then ${originalIsGone} else ${revisions.prunedBytes} is not null end`,
    })
    .from(deadLetters)
    .innerJoin(events, eq(events.key, deadLetters.eventKey))
    .leftJoin(revisions, correctionOf(which))
    .where(isAnyOf(deadLetters.id, ids))
    .orderBy(asc(deadLetters.id));
}

/** A reveal is for looking at one item for a while, and does not reach a file. */
async function present(
  actor: Actor,
  destination: DestinationRow,
  stored: Stored,
  hidden: Hidden | undefined,
): Promise<ExportedItem> {
  const message = await maskError(hidden, stored.message);
  if (!can(actor, 'operate', stored.item.owner) || !reaches(actor, destination.slug)) {
    return { ...stored, message, payload: 'denied', headers: null, body: null };
  }
  if (stored.gone) return { ...stored, message, payload: 'gone', headers: null, body: null };
  const unmasked = maskHeaders(stored.headers, null, []);
  if (!hidden) return { ...stored, message, headers: unmasked, payload: 'shown' };
  const packed = bodyAt(destination, stored.item.eventType, stored);
  const { bytes: body, masked } = await showStored(packed, hidden.policy);
  const [headers = []] = await maskHeaderLists(hidden, [stored.headers]);
  const isSame =
    !masked &&
    message === (stored.message && removeCredentials(stored.message)) &&
    JSON.stringify(headers) === JSON.stringify(unmasked);
  return { ...stored, message, headers, body, payload: isSame ? 'shown' : 'masked' };
}

async function readPage(
  db: Queryable,
  actor: Actor,
  ids: number[],
  which: WhichRevision,
): Promise<ExportedItem[]> {
  const page = await loadStored(db, await fitPage(db, ids), which);
  const items = page.map(({ item }) => item);
  const exported: ExportedItem[] = [];
  for (const destination of (await loadDestinations(db, items)).values()) {
    const own = page.filter(({ item }) => item.destination === destination.slug);
    const hidden = await loadHidden(
      db,
      destination,
      own.map(({ item }) => item),
    );
    for (const stored of own)
      exported.push(await present(actor, destination, stored, hidden.get(stored.item.id)));
  }
  return exported.sort((a, b) => a.item.id - b.item.id);
}

/** No transaction is open while the reader is waited for. */
export async function* readItems(
  db: Database,
  actor: Actor,
  ids: number[],
  which: WhichRevision,
): AsyncGenerator<ExportedItem> {
  for (let done = 0; done < ids.length;) {
    const next = ids.slice(done, done + ITEMS_PER_PAGE);
    // One snapshot, so that no error text is read whose hidden values were not.
    const page = await db.transaction((tx) => readPage(tx, actor, next, which), {
      isolationLevel: 'repeatable read',
    });
    done += page.length;
    yield* page;
  }
}
