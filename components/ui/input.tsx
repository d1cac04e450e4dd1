'use client';

import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { useFieldControl } from './field';

// Below 16 px a phone zooms in on focus.
const CONTROL =
  'w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink -outline-offset-1 placeholder:text-ink-faint disabled:cursor-not-allowed disabled:bg-sunken disabled:text-ink-faint aria-invalid:border-danger max-sm:text-[16px]';

/** A one-line text box that fills its parent. */
export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input {...useFieldControl()} className={clsx(CONTROL, 'h-8', className)} {...rest} />;
}

/** A text box of several lines. */
export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  const control = useFieldControl();
  return (
    <textarea rows={3} {...control} className={clsx(CONTROL, 'py-1.5', className)} {...rest} />
  );
}

/** The browser's own select, with `<option>` children; `className` sizes it. */
export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <span className={clsx('relative block', className)}>
      <select
        {...useFieldControl()}
        className={clsx(CONTROL, 'h-8 appearance-none pr-7 text-ellipsis')}
        {...rest}
      />
      <ChevronDown
        aria-hidden
        className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-ink-faint"
      />
    </span>
  );
}
