'use client';

import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';

interface Props {
  title: string;
  /** What is inside, for someone who looks for one setting. */
  contents?: string;
  /** It opens when this comes to hold, as when a field inside has a value or an error. */
  isNeeded: boolean;
  children: ReactNode;
}

/** The part of a form that most people can leave as it is. */
export function Fold({ title, contents, isNeeded, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(isNeeded);
  const [wasNeeded, setNeeded] = useState(isNeeded);
  if (isNeeded !== wasNeeded) {
    setNeeded(isNeeded);
    if (isNeeded) setOpen(true);
  }
  return (
    <details
      className="group/fold"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary className="flex min-h-6 cursor-pointer list-none items-center gap-1.5 rounded-sm">
        <ChevronRight aria-hidden className="size-3.5 shrink-0 group-open/fold:rotate-90" />
        <span className="shrink-0 font-medium">{title}</span>
        <span className="truncate text-xs text-ink-faint group-open/fold:hidden">{contents}</span>
      </summary>
      <div className="mt-3 flex flex-col gap-5">{children}</div>
    </details>
  );
}
