import { useLayoutEffect, type ComponentProps, type ReactNode } from 'react';

const ID = 'console';

/** As the first child, its effect runs before any that wants to move the focus. */
function Wake(): ReactNode {
  useLayoutEffect(() => {
    const root = document.getElementById(ID);
    root?.removeAttribute('inert');
    root?.querySelector<HTMLElement>('[autofocus]')?.focus();
  }, []);
  return null;
}

/**
 * Can be read at once, but takes no input before its script has started. Until then, what was typed
 * would be lost, and the browser would submit a form by putting its secrets in the address.
 */
export function InertUntilHydrated({ children, ...rest }: ComponentProps<'div'>): ReactNode {
  return (
    <div id={ID} inert {...rest}>
      <Wake />
      {children}
    </div>
  );
}
