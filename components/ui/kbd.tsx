import { useSyncExternalStore, type ReactNode } from 'react';

/** One key of a shortcut, in the colour of the text around it. */
export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-4 min-w-4 items-center justify-center rounded-sm border border-current/25 px-1 font-sans text-2xs leading-none font-normal">
      {children}
    </kbd>
  );
}

/** A shortcut such as `mod+K`, with this computer's name for the modifier. */
export function Keys({ shortcut }: { shortcut: string }): ReactNode {
  const mod = useSyncExternalStore(
    () => () => undefined,
    () => (/Mac|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl+'),
    () => 'Ctrl+',
  );
  return <Kbd>{shortcut.replace('mod+', mod)}</Kbd>;
}
