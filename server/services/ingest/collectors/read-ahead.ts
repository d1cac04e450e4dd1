import type { Json } from '@/domain/common/json-value';
import type { CollectedPage, Reader } from '@/server/connectors/broker';

/** Behind a larger page nothing is read ahead, so two in hand take little more memory than one may. */
const MAX_PAGE_BYTES = 4 * 2 ** 20;

function isWorthFollowing({ messages, more }: CollectedPage, limit: number): boolean {
  const sizeBytes = messages.reduce((sum, { body }) => sum + (body?.length ?? 0), 0);
  return more && messages.length >= limit / 2 && sizeBytes <= MAX_PAGE_BYTES;
}

/**
 * Has the broker give the next page while this one is stored, where the reader allows it. Each `read`
 * must be from the cursor of the page before.
 */
export function readAhead(reader: Reader): Reader {
  const { findBlindSpot, putBack } = reader;
  let next: Promise<CollectedPage> | undefined;
  /** A reader has one caller at a time. The fault of a page is told by the `read` that asks for it. */
  let idle: Promise<unknown> = Promise.resolve();

  async function read(cursor: Json, limit: number): Promise<CollectedPage> {
    const reading = next ?? reader.read(cursor, limit);
    next = undefined;
    const page = await reading;
    if (reader.mayReadAhead?.() && isWorthFollowing(page, limit)) {
      next = reader.read(page.cursor, limit);
      idle = next.catch(() => undefined);
    }
    return page;
  }

  return {
    ...reader,
    read,
    acknowledge: (stored) => idle.then(() => reader.acknowledge(stored)),
    backlog: (cursor) => idle.then(() => reader.backlog(cursor)),
    findBlindSpot: findBlindSpot && (() => idle.then(findBlindSpot)),
    putBack:
      putBack &&
      (() => {
        next = undefined;
        return idle.then(putBack);
      }),
  };
}
