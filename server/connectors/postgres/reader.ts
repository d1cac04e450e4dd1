import { BrokerError, type CollectedPage, type Connection, type Reader } from '../broker';
import { createClient, readOnly, type Query } from './client';
import { toCollected } from './collect';
import { applyObservation, readCursor, type Cursor } from './cursor';
import { countRows, hasUnplacedRows, observe, placeOf, readRows } from './queries';
import { describeSource, type Source } from './source';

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

  return {
    read: (cursor, limit) =>
      readOnly(client, (query) => readPage(query, source, readCursor(cursor, order), limit)),
    acknowledge: async () => {},
    backlog: (cursor) =>
      readOnly(client, (query) => countBacklog(query, source, readCursor(cursor, order))),
    close,
  };
}
