import { Presets, SingleBar } from 'cli-progress';
import { oneLine, plain } from './output';

export interface Progress {
  /** `note` follows the bar, and is the place for counts. */
  update(done: number, note: string): void;
  stop(): void;
}

const LINE_EVERY_MS = 10_000;

/** A live bar on stderr. Where that is no terminal, a line now and then, which suits a log. */
export function startProgress(total: number): Progress {
  const bar = new SingleBar(
    {
      format: '{bar} {percentage}%  {note}',
      barsize: 24,
      noTTYOutput: true,
      notTTYSchedule: LINE_EVERY_MS,
    },
    Presets.shades_classic,
  );
  let started = false;
  return {
    update(done, note) {
      const payload = { note: plain(oneLine(note)) };
      if (started) return bar.update(done, payload);
      started = true;
      bar.start(total, done, payload);
    },
    stop: () => bar.stop(),
  };
}
