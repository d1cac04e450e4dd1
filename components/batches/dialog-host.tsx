'use client';

import { createContext, use, useState, type ComponentProps, type ReactNode } from 'react';
import { KeyButton } from './key-button';

const ShowDialog = createContext<(dialog: ReactNode) => void>(() => undefined);

/**
 * Holds a page's dialog. The button that opened it may go at any moment, when someone else decides
 * the same request, and must not take the dialog and what was typed in it along.
 */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, show] = useState<ReactNode>(null);
  return (
    <ShowDialog value={show}>
      {children}
      {dialog}
    </ShowDialog>
  );
}

export function useCloseDialog(): () => void {
  const show = use(ShowDialog);
  return () => show(null);
}

/** The dialog keeps the props that it had at the click, which are what the person had read. */
export function DialogButton({
  dialog,
  ...button
}: ComponentProps<typeof KeyButton> & { dialog: ReactNode }): ReactNode {
  const show = use(ShowDialog);
  return <KeyButton {...button} onClick={() => show(dialog)} />;
}
