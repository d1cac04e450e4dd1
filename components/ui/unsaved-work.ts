import { useSyncExternalStore } from 'react';

/** A way out that waits for the person's answer. */
export interface Departure {
  from: 'page' | 'dialog';
  /** What going on would cost, as a sentence. */
  loss: string;
  go: () => void;
}

const USUAL_LOSS = 'What you have entered here is not saved.';
const TEXT_BOXES =
  'form :is(textarea, input:not([type="checkbox"], [type="radio"], [type="search"]))';

const held = new Set<{ loss: string }>();
const typedIn = new WeakSet<EventTarget>();
const listeners = new Set<() => void>();
let waiting: Departure | null = null;
/** The person has agreed to lose what the page holds, and is not asked again on the way out. */
let isGivenUp = false;

function setWaiting(departure: Departure | null): void {
  waiting = departure;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useDeparture(): Departure | null {
  return useSyncExternalStore(
    subscribe,
    () => waiting,
    () => null,
  );
}

export function stay(): void {
  setWaiting(null);
}

export function depart({ from, go }: Departure): void {
  if (from === 'page') isGivenUp = true;
  setWaiting(null);
  go();
}

/** Says that the page holds unsaved work, until the function that it returns is called. */
export function holdWork(loss = USUAL_LOSS): () => void {
  const work = { loss };
  held.add(work);
  isGivenUp = false;
  return () => {
    held.delete(work);
    // A form may move on to its result just before it says that it is saved.
    if (held.size === 0 && waiting?.from === 'page') depart(waiting);
  };
}

export function noteTyping({ target }: Event): void {
  if (target) typedIn.add(target);
  isGivenUp = false;
}

/** Every form in a dialog is covered, with nothing to declare. */
function dialogHoldsText(): boolean {
  const top = [...document.querySelectorAll('[role="dialog"]')].at(-1);
  const boxes = top?.querySelectorAll<HTMLInputElement | HTMLTextAreaElement>(TEXT_BOXES) ?? [];
  return [...boxes].some((box) => typedIn.has(box) && box.value.trim() !== '');
}

/** What leaving the page would lose, if anything. */
export function findLoss({ withDialog }: { withDialog: boolean }): string | undefined {
  if (isGivenUp) return undefined;
  return [...held][0]?.loss ?? (withDialog && dialogHoldsText() ? USUAL_LOSS : undefined);
}

export function askToLeave(loss: string, go: () => void): void {
  setWaiting({ from: 'page', loss, go });
}

/** Closes the dialog on top, asking first if it holds typed text. */
export function closeOrAsk(close: () => void): void {
  if (dialogHoldsText()) setWaiting({ from: 'dialog', loss: USUAL_LOSS, go: close });
  else close();
}
