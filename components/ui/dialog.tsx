'use client';

import clsx from 'clsx';
import { X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button } from './button';
import { closeOrAsk } from './unsaved-work';
import { loadedOverlays, useOverlays } from './overlays';

interface DialogProps {
  open: boolean;
  onOpenChange: (open: boolean) => void;
  title: ReactNode;
  description?: ReactNode;
  wide?: boolean;
  /** Mounted only while open, so a form inside starts afresh each time. */
  children: ReactNode;
}

/** A modal with a title and a close button; it focuses its first control and gives focus back. */
export function Dialog({
  open,
  onOpenChange,
  title,
  description,
  wide,
  children,
}: DialogProps): ReactNode {
  const opener = useRef<Element>(null);
  const Primitive = useOverlays(open)?.Dialog;
  if (!Primitive) return null;
  return (
    <Primitive.Root open={open} onOpenChange={(next) => closeOrAsk(() => onOpenChange(next))}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-50 flex items-start justify-center overflow-y-auto bg-black/45 p-3 sm:pt-[12vh]">
          <Primitive.Content
            {...(description ? {} : { 'aria-describedby': undefined })}
            onOpenAutoFocus={() => {
              opener.current = document.activeElement;
            }}
            onCloseAutoFocus={() => {
              if (opener.current instanceof HTMLElement) opener.current.focus();
            }}
            className={clsx('overlay relative w-full p-5', wide ? 'max-w-2xl' : 'max-w-md')}
          >
            <Primitive.Title className="pr-8 text-base font-semibold wrap-anywhere">
              {title}
            </Primitive.Title>
            {description && (
              <Primitive.Description className="mt-1 text-ink-muted">
                {description}
              </Primitive.Description>
            )}
            <div className="mt-4">{children}</div>
            <Primitive.Close
              aria-label="Close"
              className="absolute top-4 right-4 rounded-md p-1.5 text-ink-faint hover:bg-hover hover:text-ink"
            >
              <X aria-hidden className="size-4" />
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

/** The buttons at a dialog's foot: one that closes it, then the children. */
export function DialogFooter({
  closeLabel = 'Cancel',
  children,
}: {
  closeLabel?: string;
  children?: ReactNode;
}): ReactNode {
  const { Dialog: Primitive } = loadedOverlays();
  return (
    <div className="mt-5 flex flex-wrap justify-end gap-2">
      <Primitive.Close asChild>
        <Button>{closeLabel}</Button>
      </Primitive.Close>
      {children}
    </div>
  );
}
