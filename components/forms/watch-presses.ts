import type { MutationCache } from '@tanstack/react-query';

/** The usual interval of a double click. */
const DOUBLE_PRESS_MS = 500;
const MODIFIERS = ['Control', 'Meta', 'Shift', 'Alt'];

interface Press {
  target: EventTarget | null;
  at: number;
  /** True until its handlers have run. */
  isCurrent: boolean;
  write?: { state: { status: string } };
}

function repeats(event: MouseEvent | KeyboardEvent, { target, at, write }: Press): boolean {
  if (!write) return false;
  const isSame = event.target === target && event.timeStamp - at < DOUBLE_PRESS_MS;
  if (event instanceof KeyboardEvent) return event.repeat || isSame;
  return event.detail > 1 || (isSame && write.state.status === 'pending');
}

/**
 * Drops the second half of a double click or a double Enter whose first half began a write. A busy
 * button is not enough: it is drawn a moment late, and a quick reply can free it, or put another
 * button in its place, before the second press.
 */
export function watchPresses(writes: MutationCache, signal: AbortSignal): void {
  const latest = new Map<string, Press>();

  function onPress(event: MouseEvent | KeyboardEvent): void {
    if (event instanceof KeyboardEvent && event.key !== 'Enter') {
      if (!MODIFIERS.includes(event.key)) latest.delete(event.type);
      return;
    }
    const before = latest.get(event.type);
    if (before && repeats(event, before)) {
      event.preventDefault();
      event.stopImmediatePropagation();
      return;
    }
    const press = { target: event.target, at: event.timeStamp, isCurrent: true };
    latest.set(event.type, press);
    setTimeout(() => (press.isCurrent = false));
  }

  const options = { capture: true, signal };
  window.addEventListener('click', onPress, options);
  window.addEventListener('keydown', onPress, options);
  window.addEventListener('input', () => latest.clear(), options);
  const stop = writes.subscribe((event) => {
    if (event.type !== 'added') return;
    for (const press of latest.values()) if (press.isCurrent) press.write = event.mutation;
  });
  signal.addEventListener('abort', stop);
}
