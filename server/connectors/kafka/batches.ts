import crc32c from 'crc-32/crc32c.js';
import { formatNumber } from '@/domain/common/format';
import { MAX_HEADERS } from '@/domain/common/limits';
import { MAX_UNPACKED_BYTES, unpack } from './compression';
import { WireReader, WireWriter } from './wire';

const FORMAT = 2;
const CODEC_BITS = 0x07;
const HAS_APPEND_TIME = 0x08;
const IS_TRANSACTIONAL = 0x10;
const IS_CONTROL = 0x20;
/** A batch begins with its offset and its length. */
const PREFIX_BYTES = 12;
const NONE = -1;

const TOO_OLD = 'it has the format of Kafka 0.10 or earlier';
const UNPACKABLE = `its batch is damaged, or unpacks to over ${MAX_UNPACKED_BYTES / 2 ** 20} MiB`;
const MALFORMED = `it is damaged, or has over ${formatNumber(MAX_HEADERS)} headers`;

export interface KafkaRecord {
  timestampMs: number;
  key: Buffer | null;
  value: Buffer | null;
  headers: [name: string, value: Buffer | null][];
}

export interface Aborted {
  producerId: number;
  firstOffset: number;
}

/** One step along a partition. `next` is the offset to go on from. */
export interface Step {
  next: number;
  /** The one just before `next`. */
  record?: KafkaRecord;
  /** Records just before `next` that cannot be read. */
  unreadable?: { count: number; reason: string };
}

interface Batch {
  firstOffset: number;
  lastOffset: number;
  /** Null for an older format. */
  head: {
    attributes: number;
    firstTimeMs: number;
    latestTimeMs: number;
    producerId: number;
    count: number;
  } | null;
  packed: Buffer;
}

/** A reply may end in the middle of a batch, which the next one gives whole. */
function* splitBatches(bytes: Buffer): Generator<Batch> {
  const all = new WireReader(bytes);
  while (all.left >= PREFIX_BYTES) {
    const [firstOffset, length] = [all.int64(), all.int32()];
    if (length > all.left) return;
    const batch = new WireReader(all.raw(length));
    batch.int32();
    if (batch.int8() !== FORMAT) {
      yield { firstOffset, lastOffset: firstOffset, head: null, packed: Buffer.alloc(0) };
      continue;
    }
    batch.int32();
    const [attributes, lastOffset] = [batch.int16(), firstOffset + batch.int32()];
    const [firstTimeMs, latestTimeMs, producerId] = [batch.int64(), batch.int64(), batch.int64()];
    // The producer's epoch and sequence
    batch.raw(6);
    const head = { attributes, firstTimeMs, latestTimeMs, producerId, count: batch.int32() };
    yield { firstOffset, lastOffset, head, packed: batch.raw(batch.left) };
  }
}

function readContent(record: WireReader): Omit<KafkaRecord, 'timestampMs'> | null {
  try {
    const [key, value, count] = [record.varBytes(), record.varBytes(), record.varint()];
    if (count > MAX_HEADERS) return null;
    const headers: KafkaRecord['headers'] = [];
    while (headers.length < count)
      headers.push([record.varBytes()?.toString() ?? '', record.varBytes()]);
    return { key, value, headers };
  } catch {
    return null;
  }
}

async function* readBatch(batch: Batch, from: number): AsyncGenerator<Step> {
  const { firstOffset, lastOffset, head } = batch;
  let next = Math.max(from, firstOffset);
  const giveUp = (reason: string): Step => ({
    next: lastOffset + 1,
    unreadable: { count: Math.max(1, lastOffset + 1 - next), reason },
  });
  if (!head) return yield giveUp(TOO_OLD);
  // Compaction may leave a batch with no records.
  if (head.count === 0) return;
  const plain = await unpack(head.attributes & CODEC_BITS, batch.packed);
  if (!plain) return yield giveUp(UNPACKABLE);

  const records = new WireReader(plain);
  try {
    for (let index = 0; index < head.count; index += 1) {
      const record = new WireReader(records.raw(records.varint()));
      record.int8();
      const [createdMs, offset] = [
        head.firstTimeMs + record.varint(),
        firstOffset + record.varint(),
      ];
      if (offset > lastOffset) throw new Error('A record lies outside its batch');
      if (offset < next) continue;
      next = offset + 1;
      const timestampMs = head.attributes & HAS_APPEND_TIME ? head.latestTimeMs : createdMs;
      const content = readContent(record);
      yield content
        ? { next, record: { ...content, timestampMs } }
        : { next, unreadable: { count: 1, reason: MALFORMED } };
    }
  } catch {
    yield giveUp(MALFORMED);
  }
}

/** Walks what a fetch gave from `offset` on, with the committed records only. It unpacks one batch at a time. */
export async function* readCommitted(fetched: {
  batches: Buffer;
  offset: number;
  stableOffset: number;
  aborted: Aborted[];
}): AsyncGenerator<Step> {
  const toCome = fetched.aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number | undefined>();
  for (const batch of splitBatches(fetched.batches)) {
    if (batch.firstOffset >= fetched.stableOffset) return;
    while ((toCome.at(-1)?.firstOffset ?? Infinity) <= batch.lastOffset)
      aborting.add(toCome.pop()?.producerId);
    const { attributes = 0, producerId = NONE } = batch.head ?? {};
    // A producer has one transaction at a time, so its next marker ends the aborted one.
    if (attributes & IS_CONTROL) aborting.delete(producerId);
    if (batch.lastOffset < fetched.offset) continue;
    const isAborted = attributes & IS_TRANSACTIONAL && aborting.has(producerId);
    if (!isAborted && !(attributes & IS_CONTROL)) yield* readBatch(batch, fetched.offset);
    yield { next: batch.lastOffset + 1 };
  }
}

/** A batch of one record, from a producer with no id. */
export function writeBatch({ timestampMs, key, value, headers }: KafkaRecord): Buffer {
  const record = new WireWriter().int8(0).varint(0).varint(0).varBytes(key).varBytes(value);
  record.varint(headers.length);
  for (const [name, bytes] of headers) record.varBytes(Buffer.from(name)).varBytes(bytes);

  const checked = new WireWriter().int16(0).int32(0).int64(timestampMs).int64(timestampMs);
  checked.int64(NONE).int16(NONE).int32(NONE).int32(1).varBytes(record.toBuffer());
  const bytes = checked.toBuffer();
  const batch = new WireWriter().int32(NONE).int8(FORMAT).int32(crc32c.buf(bytes)).raw(bytes);
  return new WireWriter().int64(0).bytes(batch.toBuffer()).toBuffer();
}
