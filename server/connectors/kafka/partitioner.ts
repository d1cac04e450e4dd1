import { randomInt } from 'node:crypto';

const MIX = 0x5bd1e995;
const SEED = 0x9747b28c;

function murmur2(bytes: Buffer): number {
  const wholeLength = bytes.length & ~3;
  let hash = SEED ^ bytes.length;
  for (let at = 0; at < wholeLength; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  const tailLength = bytes.length - wholeLength;
  if (tailLength > 0) hash = Math.imul(hash ^ bytes.readUIntLE(wholeLength, tailLength), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}

/** The partition that Java's producer gives a key. */
export function partitionOfKey(key: Buffer | null, count: number): number {
  return key === null ? randomInt(count) : (murmur2(key) & 0x7fffffff) % count;
}
