import type { BlindSpot } from '@/domain/brokers/unseen';
import type { Json } from '@/domain/common/json-value';
import { BrokerError, type CollectedPage, type Connection, type Reader } from '../broker';
import { createClient, readOnly, type Query } from './client';
import { toCollected } from './collect';
import { applyObservation, readCursor, type Cursor } from './cursor';
import { countRows, hasUnplacedRows, observe, placeOf, readRows } from './queries';
import { findHiddenRows } from './row-security';
import { describeSource, type Source } from './source';

const LOOK_EVERY_MS = 2000;

async function readPage(
  query: Query,
  source: Source,
  stored: Cursor,
  limit: number,
): Promise<CollectedPage> {
  const cursor = applyObservation(stored, await observe(query, source, stored.settled));
  const rows = await readRows(query, source, cursor.readTo, limit);
  const last = rows.at(-1);
  const isBehind = last !== undefined && (last.found >= limit || last.found > rows.length);
  return {
    messages: rows.map(toCollected),
    cursor: { ...cursor, readTo: last ? placeOf(last) : cursor.readTo, isBehind },
    more: isBehind,
  };
}

async function countBacklog(query: Query, source: Source, { readTo }: Cursor): Promise<number> {
  if (!(await hasUnplacedRows(query, source))) return countRows(query, source, readTo);
  throw new BrokerError(
    'configuration',
    `Some rows have no usable ${source.position.name}, so they are never collected. Give them one, or leave them out with a query.`,
  );
}

export async function openReader(connection: Connection): Promise<Reader> {
  const client = createClient(connection);
  const close = (): Promise<void> => client.end({ timeout: 0 });
  const source = await readOnly(client, (query) => describeSource(query, connection)).catch(
    async (error: unknown) => {
      await close();
      throw error;
    },
  );
  const order = `${source.position.name} ${source.position.type}`;

  let blindSpot: BlindSpot | null = null;
  let lookedAt = -Infinity;

  /** Once row security hides nothing, the rows that it hid lie behind the cursor, so reading starts again. */
  async function read(query: Query, stored: Json, limit: number): Promise<CollectedPage> {
    if (performance.now() - lookedAt >= LOOK_EVERY_MS) await look(query);
    const cursor = readCursor(stored, order);
    const isLifted = cursor.wasFiltered && blindSpot === null;
    const from = isLifted ? readCursor(null, order) : cursor;
    return readPage(query, source, blindSpot ? { ...from, wasFiltered: true } : from, limit);
  }

  async function look(query: Query): Promise<void> {
    blindSpot = await findHiddenRows(query, source);
    lookedAt = performance.now();
  }

  return {
    read: (cursor, limit) => readOnly(client, (query) => read(query, cursor, limit)),
    acknowledge: async () => {},
    backlog: (cursor) =>
      readOnly(client, (query) => countBacklog(query, source, readCursor(cursor, order))),
    async checkNeeds() {
      // Counting rows takes no right to their columns, and never runs what a query selects.
      await readOnly(client, (query) => read(query, null, 1));
      return [{ need: 'read', result: 'passed', text: 'This user may read the rows.' }];
    },
    async findBlindSpot() {
      if (lookedAt < 0) await readOnly(client, look);
      return blindSpot;
    },
    close,
  };
}
