'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from './link';

/** It wraps, since a tab cut by the edge of the screen would show 180 as 1. */
const ROW = 'flex flex-wrap sm:gap-x-1';
const TAB =
  'flex h-9 shrink-0 items-center gap-1.5 border-b-2 px-2 font-medium whitespace-nowrap -outline-offset-2';
const INLINE = 'max-sm:h-8 max-sm:px-1.5 max-sm:text-xs';
const STACKED =
  'max-sm:h-11 max-sm:grow max-sm:flex-col max-sm:justify-start max-sm:gap-0 max-sm:px-px max-sm:pt-1.5 max-sm:text-[11px] max-sm:leading-4 max-sm:*:text-[11px]';

function tabClasses(current: boolean): string {
  return clsx(
    TAB,
    current ? 'border-accent text-ink' : 'border-transparent text-ink-faint hover:text-ink',
  );
}

interface ChoiceProps<Value extends string> {
  /** Names the set for a screen reader. */
  label: string;
  value: Value | null;
  onChange: (value: Value) => void;
  options: readonly { value: Value; label: ReactNode; count?: ReactNode }[];
  className?: string;
}

/** Underlined tabs that filter or switch the view below them. On a phone, counts go under their labels. */
export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  options,
  className,
}: ChoiceProps<Value>): ReactNode {
  const isStacked = options.some((option) => 'count' in option);
  return (
    <div role="group" aria-label={label} className={clsx(ROW, className)}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className={clsx(tabClasses(option.value === value), isStacked ? STACKED : INLINE)}
        >
          {option.label}{' '}
          {option.count !== undefined && (
            <span className="text-xs font-normal text-ink-faint">{option.count}</span>
          )}
        </button>
      ))}
    </div>
  );
}

interface LinkTabsProps {
  label: string;
  tabs: readonly { href: string; label: ReactNode; current: boolean }[];
  className?: string;
}

/** The same look, for tabs that are pages. */
export function LinkTabs({ label, tabs, className }: LinkTabsProps): ReactNode {
  return (
    <nav aria-label={label} className={clsx(ROW, className)}>
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          aria-current={tab.current ? 'page' : undefined}
          className={clsx(tabClasses(tab.current), INLINE)}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}

/** A small joined switch between a few choices. */
export function Segmented<Value extends string>({
  label,
  value,
  onChange,
  options,
  className,
}: ChoiceProps<Value>): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className={clsx(
        'inline-flex max-w-full shrink-0 flex-wrap rounded-md bg-hover p-px',
        className,
      )}
    >
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className="h-6 rounded-[5px] border border-transparent px-2 text-xs font-medium whitespace-nowrap text-ink-muted hover:text-ink aria-pressed:border-line-strong aria-pressed:bg-surface aria-pressed:text-ink"
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}
