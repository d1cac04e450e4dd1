'use client';

import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { capitalise } from '@/components/api/field-errors';
import { unfold } from '@/components/ui/field-message';

/** What is set inside a fold, or `otherwise` when nothing is. */
export function summarise(parts: (string | false | undefined)[], otherwise = 'None'): string {
  return capitalise(parts.filter(Boolean).join(' · ')) || otherwise;
}

interface Props {
  title: string;
  /** What is set inside, shown while it is closed. */
  summary?: string;
  /** It opens when this comes to hold. An error inside opens it anyway. */
  isNeeded?: boolean;
  /** A whole section of a long form, lined up with the columns of the open ones. */
  isSection?: boolean;
  children: ReactNode;
}

/** The part of a form that most people can leave as it is. */
export function Fold({ title, summary, isNeeded, isSection, children }: Props): ReactNode {
  const element = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (isNeeded) unfold(element.current);
  }, [isNeeded]);
  return (
    <details ref={element} className="group/fold" onInvalid={() => unfold(element.current)}>
      <summary
        className={clsx(
          'group/summary flex cursor-pointer list-none items-center gap-x-2 rounded-sm',
          isSection ? 'min-h-11 lg:gap-x-10' : 'min-h-6',
        )}
      >
        <span
          className={clsx(
            'flex shrink-0 items-center gap-1.5',
            isSection ? 'font-semibold lg:w-64' : 'font-medium',
          )}
        >
          <ChevronRight
            aria-hidden
            className="size-3.5 text-ink-faint group-open/fold:rotate-90 group-hover/summary:text-ink"
          />
          {title}
        </span>{' '}
        <span className="truncate text-ink-faint group-open/fold:hidden">{summary}</span>
      </summary>
      <div className={isSection ? 'pb-6' : 'mt-3 flex flex-col gap-4'}>{children}</div>
    </details>
  );
}
