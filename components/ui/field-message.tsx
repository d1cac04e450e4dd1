'use client';

import clsx from 'clsx';
import { useLayoutEffect, useRef, useSyncExternalStore, type ReactNode } from 'react';

const NONE: string[] = [];
const listeners = new Set<() => void>();
let shown = NONE;

function setShown(messages: string[]): void {
  shown = messages;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The messages that stand under a field now, which a form need not repeat. */
export function useShownMessages(): string[] {
  return useSyncExternalStore(
    subscribe,
    () => shown,
    () => NONE,
  );
}

/** Opens every folded part that `element` is in. */
export function unfold(element: Element | null): void {
  const fold = element?.closest('details');
  if (!fold) return;
  fold.open = true;
  unfold(fold.parentElement);
}

interface Props {
  id?: string;
  message: string | undefined;
  className?: string;
}

/** The error under a field, or under a group of controls that is marked `data-invalid`. */
export function FieldMessage({ id, message, className = 'mt-1.5' }: Props): ReactNode {
  const element = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    if (!message) return;
    unfold(element.current);
    setShown([...shown, message]);
    return () => setShown(shown.toSpliced(shown.indexOf(message), 1));
  }, [message]);
  if (!message) return null;
  return (
    <p ref={element} id={id} role="alert" className={clsx('text-xs text-danger', className)}>
      {message}
    </p>
  );
}
