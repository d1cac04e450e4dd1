import { ArrowDown, ArrowUp } from 'lucide-react';
import {
  useEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type SyntheticEvent,
} from 'react';
import { useFreshRows, type Sort } from '@/components/queries/dead-letters';
import { Checkbox } from '@/components/ui/checkbox';
import type { DeadLetter } from '@/domain/events/replies';
import { COLUMN, Row } from './row';
import { useRowWindow } from './use-row-window';
import type { RowSelection } from './use-selection';

/** Rows that only scroll past are not read again. */
const SETTLE_MS = 400;
const ARROW_STEPS: Record<string, 1 | -1> = { ArrowDown: 1, ArrowUp: -1 };

interface RowTableProps {
  q: string;
  sort: Sort;
  items: DeadLetter[];
  isComplete: boolean;
  currentId: string | null;
  /** This row is drawn wherever the list is scrolled to, so that it keeps the focus. */
  focusedIndex: number;
  selection: RowSelection;
  onSort: (sort: Sort) => void;
  onFocus: (id: string) => void;
  onPoint: (id: string | undefined) => void;
  onMove: (step: 1 | -1) => void;
  onOpen: (id: string) => void;
  /** Unset while no further page can be asked for. */
  onNearEnd?: () => unknown;
  /** What follows the rows. */
  children: ReactNode;
}

function Head({ items, selection, sort, onSort }: RowTableProps): ReactNode {
  const { all, count, has, tick, selectAll } = selection;
  const every = items.every(({ id }) => has(id));
  const Arrow = sort === 'newest' ? ArrowDown : ArrowUp;
  return (
    <thead className="sticky top-0 z-10 bg-surface text-xs text-ink-faint">
      <tr aria-rowindex={1} className="h-8 *:border-b *:px-2 *:font-medium">
        <th className={COLUMN.tick}>
          <Checkbox
            aria-label="Select the rows shown"
            checked={every || (count > 0 && 'indeterminate')}
            onCheckedChange={() => (all && !every ? selectAll() : tick(every ? [] : items))}
          />
        </th>
        <th className={COLUMN.event}>Event</th>
        <th className={COLUMN.cause}>Cause</th>
        <th className={COLUMN.category}>Category</th>
        <th className={COLUMN.destination}>Destination</th>
        <th className={COLUMN.owner}>Owner</th>
        <th className={COLUMN.first}>
          First<span className="sr-only"> attempt</span>
        </th>
        <th className={COLUMN.latest} aria-sort={sort === 'newest' ? 'descending' : 'ascending'}>
          <button
            type="button"
            onClick={() => onSort(sort === 'newest' ? 'oldest' : 'newest')}
            className="inline-flex h-6 items-center gap-1 text-ink"
          >
            <Arrow aria-hidden className="size-3" />
            Latest<span className="sr-only"> attempt</span>
          </button>
        </th>
        <th className={COLUMN.attempts}>Attempts</th>
        <th className={COLUMN.state}>
          <span className="@max-3xl:sr-only">State</span>
        </th>
      </tr>
    </thead>
  );
}

/** Takes the room of the rows from `start` up to `end`, which are not drawn. */
function gap(start: number, end: number): ReactNode {
  if (end <= start) return null;
  return (
    <tr key={`gap ${start}`} aria-hidden style={{ height: `calc(${end - start} * var(--row))` }} />
  );
}

/** Draws only the rows near the window, however many are loaded. */
export function RowTable(props: RowTableProps): ReactNode {
  const { q, sort, items, currentId, focusedIndex, selection, onNearEnd } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const wanted = useRowWindow(scroller);
  // A reload can leave fewer rows than were scrolled past.
  const start = Math.min(wanted.start, items.length - 1);
  const end = Math.min(wanted.end, items.length);
  const indexes = Array.from({ length: end - start }, (_, offset) => start + offset);
  if (focusedIndex >= end) indexes.push(focusedIndex);
  else if (focusedIndex >= 0 && focusedIndex < start) indexes.unshift(focusedIndex);

  const [settledIds, setSettledIds] = useState<string[]>([]);
  useFreshRows(q, sort, settledIds);
  useEffect(() => {
    const settle = (): void => setSettledIds(items.slice(start, end).map(({ id }) => id));
    const timer = setTimeout(settle, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [items, start, end]);

  const isNearEnd = end === items.length;
  useEffect(() => {
    if (isNearEnd) onNearEnd?.();
  }, [isNearEnd, end, onNearEnd]);

  function itemOf({ target }: SyntheticEvent): DeadLetter | undefined {
    return items[Number((target as Element).closest('tr')?.dataset.index)];
  }

  function onClick(click: MouseEvent): void {
    const item = itemOf(click);
    const isTick = (click.target as Element).closest('[data-tick]') !== null;
    // With these keys the link opens in a new tab.
    if (!item || (!isTick && (click.metaKey || click.ctrlKey))) return;
    click.preventDefault();
    props.onFocus(item.id);
    if (isTick || click.shiftKey) selection.toggle(item, click.shiftKey);
    else props.onOpen(item.id);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = ARROW_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    props.onMove(step);
  }

  const rows = indexes.flatMap((index, place) => {
    const item = items[index];
    if (!item) return [];
    const tabbable = focusedIndex === -1 ? place === 0 : index === focusedIndex;
    return [
      gap((indexes[place - 1] ?? -1) + 1, index),
      <Row
        key={item.id}
        {...{ item, index, tabbable }}
        ticked={selection.has(item.id)}
        current={item.id === currentId}
      />,
    ];
  });
  return (
    <div
      ref={scroller}
      className="relative min-h-0 flex-1 overflow-y-auto pb-(--bar) [--bar:5rem] [--row:2rem] [overflow-anchor:none] @max-5xl:[--bar:9rem] @max-lg:[--bar:11rem] @max-lg:[--row:3rem]"
    >
      <table
        aria-label="Dead letters"
        aria-rowcount={props.isComplete ? items.length + 1 : -1}
        className="w-full table-fixed border-separate border-spacing-0 text-left"
      >
        <Head
          {...props}
          onSort={(next) => {
            scroller.current?.scrollTo(0, 0);
            props.onSort(next);
          }}
        />
        <tbody
          {...{ onClick, onKeyDown }}
          onMouseDown={(press) => press.shiftKey && press.preventDefault()}
          onFocus={(event) => {
            const item = itemOf(event);
            if (item) props.onFocus(item.id);
          }}
          onPointerMove={(event) => props.onPoint(itemOf(event)?.id)}
        >
          {rows}
          {gap((indexes.at(-1) ?? -1) + 1, items.length)}
        </tbody>
      </table>
      {props.children}
    </div>
  );
}
