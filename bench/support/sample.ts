import { middleOf } from './rounds';
import { nowMs } from './usage';

const WARM_UP = { least: 1, most: 50, withinMs: 1000 };
const TIMED = { least: 3, most: 25, withinMs: 2000 };

/** Gives how long it took, in milliseconds. */
export type Sampler = () => Promise<number>;

/** The answer is checked after the clock has stopped: a quick wrong one must not count. */
export function timed<Answer>(ask: () => Promise<Answer>, check?: (answer: Answer) => void) {
  return async () => {
    const startedAt = nowMs();
    const answer = await ask();
    const tookMs = nowMs() - startedAt;
    check?.(answer);
    return tookMs;
  };
}

async function repeat(sample: Sampler, { least, most, withinMs }: typeof TIMED) {
  const samples: number[] = [];
  const endsAt = nowMs() + withinMs;
  while (samples.length < least || (samples.length < most && nowMs() < endsAt)) {
    samples.push(await sample());
  }
  return samples;
}

/** The median of each, after a warm-up. What is slow is repeated less often. */
export async function takeMedians(samplers: Record<string, Sampler>, { least = TIMED.least } = {}) {
  const medians: Record<string, number> = {};
  for (const [name, sample] of Object.entries(samplers)) {
    await repeat(sample, WARM_UP);
    medians[name] = middleOf(await repeat(sample, { ...TIMED, least }));
  }
  return medians;
}
