import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { ZSTDDecoder } from 'zstddec';
import { WireReader } from './wire';

/** Room for the largest body that Nixie stores. Each codec stops at this, whatever a batch claims. */
export const MAX_UNPACKED_BYTES = 32 * 1024 * 1024;

/** Java's client writes snappy in blocks, after this and two version numbers. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const LZ4_MAGIC = 0x184d2204;
const LZ4_HAS_SIZE = 0x08;
const LZ4_HAS_BLOCK_SUMS = 0x10;
const LZ4_IS_STORED = 0x80000000;

function unpackSnappy(packed: Buffer): Buffer {
  if (!packed.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC))
    return snappy.uncompress(packed, MAX_UNPACKED_BYTES);
  const frame = new WireReader(packed.subarray(XERIAL_MAGIC.length + 8));
  const blocks: Buffer[] = [];
  let room = MAX_UNPACKED_BYTES;
  while (frame.left > 0) {
    const block = snappy.uncompress(frame.raw(frame.int32()), room);
    room -= block.length;
    blocks.push(block);
  }
  return Buffer.concat(blocks);
}

/** The library's own walk of a frame trusts its sizes. Kafka's blocks never refer to each other. */
function unpackLz4(packed: Buffer): Buffer {
  const frame = new WireReader(packed);
  if (frame.raw(4).readUInt32LE() !== LZ4_MAGIC) throw new Error('It is no LZ4 frame');
  const [flags, sizes] = [frame.int8(), frame.int8()];
  frame.raw(flags & LZ4_HAS_SIZE ? 9 : 1);
  const scratch = Buffer.alloc(2 ** (8 + 2 * ((sizes >> 4) & 7)));
  const blocks: Buffer[] = [];
  let room = MAX_UNPACKED_BYTES;
  for (let head; (head = frame.raw(4).readUInt32LE()) !== 0;) {
    const block = frame.raw(head % LZ4_IS_STORED);
    if (flags & LZ4_HAS_BLOCK_SUMS) frame.raw(4);
    if (block.length > scratch.length) throw new Error('A block is too large');
    const length =
      head >= LZ4_IS_STORED
        ? block.copy(scratch)
        : lz4.decompressBlock(block, scratch, 0, block.length, 0);
    room -= length;
    if (!(length <= scratch.length && room >= 0)) throw new Error('It unpacks to too much');
    blocks.push(Buffer.from(scratch.subarray(0, length)));
  }
  return Buffer.concat(blocks);
}

/** The decoder gives no bytes for a frame that is damaged or does not fit. */
async function unpackZstd(packed: Buffer): Promise<Buffer> {
  const decoder = new ZSTDDecoder();
  await decoder.init();
  const { buffer, byteOffset, length } = decoder.decode(packed, MAX_UNPACKED_BYTES);
  if (length === 0) throw new Error('It cannot be unpacked');
  return Buffer.from(buffer, byteOffset, length);
}

/** By their number in a batch's attributes. */
const CODECS: ((packed: Buffer) => Buffer | Promise<Buffer>)[] = [
  (plain) => plain,
  (packed) => promisify(gunzip)(packed, { maxOutputLength: MAX_UNPACKED_BYTES }),
  unpackSnappy,
  unpackLz4,
  unpackZstd,
];

/** Null if it is damaged, or unpacks to too much. */
export async function unpack(codec: number, packed: Buffer): Promise<Buffer | null> {
  try {
    return (await CODECS[codec]?.(packed)) ?? null;
  } catch {
    return null;
  }
}
