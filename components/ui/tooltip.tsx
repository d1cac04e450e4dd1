'use client';

import {
  cloneElement,
  useEffect,
  useState,
  type DOMAttributes,
  type MouseEvent,
  type ReactElement,
  type ReactNode,
} from 'react';
import { useOverlays } from './overlays';

const OPEN_AFTER_MS = 300;
/** Time for the pointer to cross from the child to its hint. */
const CLOSE_AFTER_MS = 100;

interface TooltipProps {
  /** Nothing is shown when this is empty. */
  content: ReactNode;
  /** Also opens on a click or tap, since a phone cannot hover. */
  openOnClick?: boolean;
  /** A media query, outside which there is no hint. */
  media?: string;
  children: ReactElement<DOMAttributes<Element>>;
}

/** What points at a child. */
interface Attention {
  anchor: Element;
  by: 'pointer' | 'focus' | 'pointer-left';
}

interface HintProps extends Attention {
  onChange: (attention: Attention | null) => void;
  children: ReactNode;
}

function Hint({ anchor, by, onChange, children }: HintProps): ReactNode {
  const Popover = useOverlays(true)?.Popover;
  const [isDue, setDue] = useState(false);

  useEffect(() => {
    const timer =
      by === 'pointer-left'
        ? setTimeout(onChange, CLOSE_AFTER_MS, null)
        : setTimeout(setDue, by === 'pointer' ? OPEN_AFTER_MS : 0, true);
    return () => clearTimeout(timer);
  }, [by, onChange]);

  if (!Popover || !isDue) return null;
  return (
    <Popover.Root open onOpenChange={() => onChange(null)}>
      <Popover.Anchor virtualRef={{ current: anchor }} />
      <Popover.Portal>
        <Popover.Content
          role="tooltip"
          side="top"
          sideOffset={5}
          collisionPadding={8}
          hideWhenDetached
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onPointerEnter={() => onChange({ anchor, by: 'pointer' })}
          onPointerLeave={() => onChange({ anchor, by: 'pointer-left' })}
          className="overlay max-w-80 rounded-md px-2 py-1 text-xs wrap-anywhere"
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** A hint on hover and focus. It is cheap until then, since a list has hundreds. */
export function Tooltip({ content, openOnClick, media, children }: TooltipProps): ReactNode {
  const [attention, setAttention] = useState<Attention | null>(null);
  const own = children.props;
  const handlers: DOMAttributes<Element> = {
    onPointerEnter(event) {
      own.onPointerEnter?.(event);
      if (event.pointerType !== 'touch')
        setAttention({ anchor: event.currentTarget, by: 'pointer' });
    },
    onPointerLeave(event) {
      own.onPointerLeave?.(event);
      setAttention((old) => (old?.by === 'pointer' ? { ...old, by: 'pointer-left' } : old));
    },
    onFocus(event) {
      own.onFocus?.(event);
      const anchor = event.currentTarget;
      if (anchor.matches(':focus-visible')) setAttention({ anchor, by: 'focus' });
    },
    onBlur(event) {
      own.onBlur?.(event);
      setAttention(null);
    },
    onClick(event: MouseEvent) {
      own.onClick?.(event);
      setAttention(openOnClick ? { anchor: event.currentTarget, by: 'focus' } : null);
    },
  };
  // A hint that had nothing to say must not appear later, when the pointer has long gone.
  if (!content && attention) setAttention(null);
  return (
    <>
      {content ? cloneElement(children, handlers) : children}
      {attention && (!media || matchMedia(media).matches) && (
        <Hint {...attention} onChange={setAttention}>
          {content}
        </Hint>
      )}
    </>
  );
}
