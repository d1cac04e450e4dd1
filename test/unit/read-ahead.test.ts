import { expect, test } from 'vitest';
import type { Collected, Reader } from '@/server/connectors/broker';
import { readAhead } from '@/server/services/ingest/collectors/read-ahead';

const LIMIT = 2;

/** A queue without end, whose cursor is the number of pages read. */
function open({ may = true, bytes = 1, failsAt = -1 } = {}) {
  const calls: string[] = [];
  const source: Reader = {
    async read(cursor) {
      calls.push(`read ${cursor}`);
      await new Promise((resolve) => setImmediate(resolve));
      calls.push(`gave ${cursor}`);
      if (cursor === failsAt) throw new Error('Gone');
      const messages = Array<Collected>(LIMIT).fill({ body: new Uint8Array(bytes) } as Collected);
      return { messages, cursor: Number(cursor) + 1, more: true };
    },
    acknowledge: async () => void calls.push('acknowledge'),
    putBack: async () => void calls.push('put back'),
    backlog: async () => null,
    mayReadAhead: () => may,
    close: async () => {},
  };
  return { reader: readAhead(source), calls };
}

test('one page is read ahead, and the reader has one caller at a time', async () => {
  const { reader, calls } = open();
  await reader.acknowledge((await reader.read(0, LIMIT)).messages);
  expect(calls).toEqual(['read 0', 'gave 0', 'read 1', 'gave 1', 'acknowledge']);
  expect(await reader.read(1, LIMIT)).toMatchObject({ cursor: 2 });
  expect(calls.slice(5)).toEqual(['read 2']);
});

test.each([{ may: false }, { bytes: 3 * 2 ** 20 }])('none is read ahead with %o', async (how) => {
  const { reader, calls } = open(how);
  await reader.read(0, LIMIT);
  expect(calls).toEqual(['read 0', 'gave 0']);
});

test('a fault of the page ahead does not keep this one from being acknowledged', async () => {
  const { reader, calls } = open({ failsAt: 1 });
  await reader.acknowledge((await reader.read(0, LIMIT)).messages);
  expect(calls).toContain('acknowledge');
  await expect(reader.read(1, LIMIT)).rejects.toThrow('Gone');
});

test('a page that was put back is not given', async () => {
  const { reader, calls } = open();
  await reader.read(0, LIMIT);
  await reader.putBack();
  await reader.read(1, LIMIT);
  expect(calls.slice(2, 6)).toEqual(['read 1', 'gave 1', 'put back', 'read 1']);
});
