'use client';

import { Tooltip as Primitive } from 'radix-ui';
import { useState, type ReactElement, type ReactNode } from 'react';

interface TooltipProps {
  /** Nothing is shown when this is empty. */
  content: ReactNode;
  side?: 'top' | 'right' | 'bottom' | 'left';
  /** Also opens on a click or tap, since a phone cannot hover. */
  openOnClick?: boolean;
  children: ReactElement;
}

/** A hint on hover and focus, for one child that takes a ref. */
export function Tooltip({ content, side, openOnClick, children }: TooltipProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Primitive.Root open={open && Boolean(content)} onOpenChange={setOpen}>
      <Primitive.Trigger
        asChild
        onClick={(event) => {
          if (!openOnClick) return;
          event.preventDefault();
          setOpen(true);
        }}
      >
        {children}
      </Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Content
          side={side}
          sideOffset={5}
          collisionPadding={8}
          className="overlay max-w-80 rounded-md px-2 py-1 text-xs wrap-anywhere"
        >
          {content}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
