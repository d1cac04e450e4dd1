import { gzipSync } from 'node:zlib';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { describe, expect, test } from 'vitest';
import { readCommitted, type Aborted } from '@/server/connectors/kafka/batches';
import { MAX_UNPACKED_BYTES, unpack } from '@/server/connectors/kafka/compression';
import { WireWriter } from '@/server/connectors/kafka/wire';

const [GZIP, SNAPPY, LZ4, ZSTD] = [1, 2, 3, 4];
const [APPEND_TIME, TRANSACTIONAL, CONTROL] = [0x08, 0x10, 0x20];

/** One record for each value. Null leaves a gap, as compaction does. */
function batch(
  firstOffset: number,
  values: (string | null)[],
  { attributes = 0, producerId = -1, pack = (plain: Buffer): Uint8Array => plain } = {},
) {
  const records = new WireWriter();
  for (const [delta, value] of values.entries()) {
    if (value === null) continue;
    const record = new WireWriter().int8(0).varint(-delta).varint(delta).varBytes(null);
    records.varBytes(record.varBytes(Buffer.from(value)).varint(0).toBuffer());
  }
  const rest = new WireWriter().int32(0).int8(2).int32(0).int16(attributes);
  rest
    .int32(values.length - 1)
    .int64(1000)
    .int64(5000)
    .int64(producerId)
    .int16(0)
    .int32(0);
  rest.int32(values.filter((value) => value !== null).length).raw(pack(records.toBuffer()));
  return new WireWriter().int64(firstOffset).bytes(rest.toBuffer()).toBuffer();
}

const sent = (offset: number, producerId: number, ...values: string[]) =>
  batch(offset, values, { attributes: TRANSACTIONAL, producerId });
const marker = (offset: number, producerId: number) =>
  batch(offset, ['marker'], { attributes: TRANSACTIONAL | CONTROL, producerId });

async function read(
  batches: Buffer[],
  { offset = 0, stableOffset = 1000, aborted = [] as Aborted[] } = {},
) {
  const found = { values: [], times: [], unreadable: [], next: offset };
  const fetched = { batches: Buffer.concat(batches), offset, stableOffset, aborted };
  for await (const { next, record, unreadable } of readCommitted(fetched)) {
    found.next = next;
    if (unreadable) found.unreadable.push(unreadable);
    if (!record) continue;
    found.values.push(`${next - 1} ${record.value}`);
    found.times.push(record.timestampMs);
  }
  return found;
}

describe('only committed records are read', () => {
  const LOG = [
    sent(0, 7, 'kept'),
    marker(1, 7),
    sent(2, 7, 'aborted', 'aborted'),
    sent(4, 8, 'kept'),
    batch(5, ['kept']),
    marker(6, 7),
    sent(7, 7, 'aborted again'),
    marker(8, 8),
    marker(9, 7),
    sent(10, 7, 'kept'),
    marker(11, 7),
  ];
  const aborted = [7, 2].map((firstOffset) => ({ producerId: 7, firstOffset }));

  test('among transactions that overlap, and that abort one after another', async () => {
    expect(await read(LOG, { aborted })).toMatchObject({
      values: ['0 kept', '4 kept', '5 kept', '10 kept'],
      next: 12,
    });
  });

  test('where a fetch ends before the marker, or begins after the transaction did', async () => {
    expect((await read(LOG.slice(0, 3), { aborted })).values).toEqual(['0 kept']);
    const { values } = await read(LOG.slice(2), { aborted, offset: 3 });
    expect(values).toEqual(['4 kept', '5 kept', '10 kept']);
  });

  test('and none from the first open transaction on', async () => {
    expect(await read(LOG, { stableOffset: 2 })).toMatchObject({ values: ['0 kept'], next: 2 });
  });
});

test('a fetch begins inside a batch, passes what compaction took, and ends before a part of a batch', async () => {
  const batches = [
    batch(0, ['a', 'b', null, 'c', null]),
    batch(9, [null], { attributes: ZSTD }),
    batch(10, ['d']).subarray(0, 40),
  ];
  expect(await read(batches, { offset: 1 })).toMatchObject({
    values: ['1 b', '3 c'],
    unreadable: [],
    next: 10,
  });
});

test('a record has its producer’s time, or the broker’s where the topic says so', async () => {
  const batches = [batch(0, ['a', 'b']), batch(2, ['c'], { attributes: APPEND_TIME })];
  expect((await read(batches)).times).toEqual([1000, 999, 5000]);
});

test('a batch that cannot be read is counted, and the next is read', async () => {
  const old = new WireWriter()
    .int64(5)
    .bytes(Buffer.from([0, 0, 0, 0, 1, 0]))
    .toBuffer();
  const batches = [
    batch(0, ['a', 'b'], { attributes: GZIP }),
    batch(2, ['c', 'd', 'e'], { pack: (plain) => plain.subarray(0, -10) }),
    old,
    batch(6, ['f']),
  ];
  const { values, unreadable } = await read(batches);
  expect(values).toEqual(['2 c', '6 f']);
  expect(unreadable.map(({ count }) => count)).toEqual([2, 2, 1]);
});

/** As snappy-java's stream writes it, in blocks of 32 KiB. */
function packAsJava(plain: Buffer) {
  const out = new WireWriter().raw(Buffer.from('82534e41505059000000000100000001', 'hex'));
  for (let at = 0; at < plain.length; at += 32_768)
    out.bytes(snappy.compress(plain.subarray(at, at + 32_768)));
  return out.toBuffer();
}

/** A frame with no stated size, of blocks that each repeat a zero for 128 KiB. */
function packZerosAsZstd({ length }: Buffer) {
  const blocks = '02001000'.repeat(length / 2 ** 17 - 1) + '03001000';
  return Buffer.from(`28b52ffd0058${blocks}`, 'hex');
}

test('Java’s framing of snappy is read across its blocks', async () => {
  const values = ['a', 'b'].map((letter) => letter.repeat(40_000));
  const found = await read([batch(0, values, { attributes: SNAPPY, pack: packAsJava })]);
  expect(found.values).toEqual(values.map((value, offset) => `${offset} ${value}`));
});

test.for<[string, number, (plain: Buffer) => Uint8Array]>([
  ['gzip', GZIP, gzipSync],
  ['snappy', SNAPPY, snappy.compress],
  ['Java’s snappy', SNAPPY, packAsJava],
  ['lz4', LZ4, lz4.compress],
  ['zstd', ZSTD, packZerosAsZstd],
])('%s unpacks no further than the bound', async ([, codec, pack]) => {
  const small = Buffer.alloc(2 ** 18);
  expect((await unpack(codec, Buffer.from(pack(small)))).equals(small)).toBe(true);
  const packed = Buffer.from(pack(Buffer.alloc(MAX_UNPACKED_BYTES + 2 ** 17)));
  expect(await unpack(codec, packed)).toBeNull();
  expect(await unpack(codec, packed.subarray(0, 30))).toBeNull();
});
