import { createHash } from 'node:crypto';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

export interface Sampler {
  /** From `min` to `max`, both included. */
  int: (min: number, max: number) => number;
  pick: <Item>(items: readonly Item[]) => Item;
  hex: (length: number) => string;
  /** Instants between two ages, oldest first, thickest in the middle as traffic is. */
  times: (count: number, fromHoursAgo: number, toHoursAgo: number) => number[];
}

/** The same seed gives the same values, so every demo holds the same events. */
export function createSampler(seed: string, nowMs: number): Sampler {
  let draws = 0;
  const draw = (): Buffer => createHash('sha256').update(`${seed}:${draws++}`).digest();
  const int = (min: number, max: number): number => min + (draw().readUInt32BE() % (max - min + 1));

  return {
    int,
    pick: <Item>(items: readonly Item[]) => items[int(0, items.length - 1)] as Item,
    hex: (length) => draw().toString('hex').slice(0, length),
    times(count, fromHoursAgo, toHoursAgo) {
      const halfSpanMs = Math.floor(((fromHoursAgo - toHoursAgo) * HOUR) / 2);
      const startMs = nowMs - fromHoursAgo * HOUR;
      const sample = (): number => startMs + int(0, halfSpanMs) + int(0, halfSpanMs);
      return Array.from({ length: count }, sample).sort((a, b) => a - b);
    },
  };
}
