import { useRef, useState } from 'react';
import type { DeadLetter } from '@/domain/dead-letter';

export interface RowSelection {
  /** By id, so that reloading the rows cannot change what is ticked. */
  ticked: ReadonlyMap<string, DeadLetter>;
  /** Everything that matches the filter, loaded or not. */
  all: boolean;
  toggle: (item: DeadLetter, range?: boolean) => void;
  tick: (items: DeadLetter[]) => void;
  selectAll: () => void;
}

export function useSelection(items: DeadLetter[]): RowSelection {
  const [ticked, setTicked] = useState(new Map<string, DeadLetter>());
  const [all, setAll] = useState(false);
  const anchor = useRef<string>(null);

  function tick(chosen: DeadLetter[]): void {
    setTicked(new Map(chosen.map((item) => [item.id, item])));
    setAll(false);
  }

  function toggle(item: DeadLetter, range = false): void {
    const current = all ? items : [...ticked.values()];
    const to = items.findIndex(({ id }) => id === item.id);
    const from = range ? items.findIndex(({ id }) => id === anchor.current) : -1;
    const span = from === -1 ? [item] : items.slice(Math.min(from, to), Math.max(from, to) + 1);
    const ids = new Set(span.map(({ id }) => id));
    tick(
      all || ticked.has(item.id) ? current.filter(({ id }) => !ids.has(id)) : [...current, ...span],
    );
    anchor.current = item.id;
  }

  return { ticked, all, toggle, tick, selectAll: () => setAll(true) };
}
