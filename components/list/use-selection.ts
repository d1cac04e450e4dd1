import { useMemo, useRef, useState } from 'react';
import { writeIds } from '@/components/api/id-list';
import { toast } from '@/components/ui/toast';
import { STATES } from '@/domain/events/dead-letter';
import type { DeadLetter } from '@/domain/events/replies';

/** The API's limit, less room for the terms that split a selection by destination and owner. */
const MAX_QUERY_LENGTH = 1750;

/** By id, so that reloading cannot change it. */
export interface Choice {
  ticked: ReadonlyMap<string, DeadLetter>;
  /** Null unless everything else that matches is selected. */
  unticked: ReadonlySet<string> | null;
}

export interface RowSelection {
  choice: Choice;
  /** The rows that were ticked one by one, as they were last read. */
  ticked: DeadLetter[];
  /** Set when everything that matches the filter is selected, loaded or not, but for unticked rows. */
  all: { q: string; unticked: number } | null;
  count: number;
  has: (id: string) => boolean;
  toggle: (item: DeadLetter, range?: boolean) => void;
  tick: (items: DeadLetter[]) => void;
  selectAll: () => void;
}

function allBut(q: string, unticked: ReadonlySet<string>): string {
  const matching = q || `state:${STATES.join()}`;
  return unticked.size > 0 ? `${matching} -item:${writeIds([...unticked])}` : matching;
}

export function useSelection(
  q: string,
  items: DeadLetter[],
  total: number,
  initial: Choice = { ticked: new Map(), unticked: null },
): RowSelection {
  const [choice, setChoice] = useState(initial);
  const { ticked, unticked } = choice;
  const latest = useMemo(() => {
    const byId = new Map(ticked);
    for (const item of items) if (byId.has(item.id)) byId.set(item.id, item);
    return [...byId.values()];
  }, [items, ticked]);
  const anchor = useRef<string>(null);
  const has = (id: string): boolean => (unticked ? !unticked.has(id) : ticked.has(id));

  function tick(chosen: DeadLetter[]): void {
    setChoice({ ticked: new Map(chosen.map((item) => [item.id, item])), unticked: null });
  }

  function untick(ids: string[]): void {
    const left = new Set(ids);
    if (left.size >= total || allBut(q, left).length > MAX_QUERY_LENGTH) {
      if (items.length >= total) return tick(items.filter(({ id }) => !left.has(id)));
      return void toast.error('That is too many rows to leave out. Narrow the filter instead.');
    }
    setChoice({ ticked, unticked: left });
  }

  function toggle(item: DeadLetter, range = false): void {
    const to = items.findIndex(({ id }) => id === item.id);
    const from = range ? items.findIndex(({ id }) => id === anchor.current) : -1;
    const span = from === -1 ? [item] : items.slice(Math.min(from, to), Math.max(from, to) + 1);
    const ids = new Set(span.map(({ id }) => id));
    anchor.current = item.id;
    if (unticked) {
      untick(has(item.id) ? [...unticked, ...ids] : [...unticked].filter((id) => !ids.has(id)));
    } else {
      tick(has(item.id) ? latest.filter(({ id }) => !ids.has(id)) : [...latest, ...span]);
    }
  }

  function selectAll(): void {
    setChoice({ ticked: new Map(), unticked: new Set() });
  }

  const all = unticked && { q: allBut(q, unticked), unticked: unticked.size };
  const count = unticked ? Math.max(0, total - unticked.size) : ticked.size;
  return { choice, ticked: latest, all, count, has, toggle, tick, selectAll };
}
