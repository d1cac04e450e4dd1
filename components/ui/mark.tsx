import type { ReactNode } from 'react';

/** Nixie's mark: a letter on its way back. */
export function Mark({ className = 'size-6' }: { className?: string }): ReactNode {
  return (
    <svg viewBox="0 0 24 24" fill="none" aria-hidden className={className}>
      <rect width="24" height="24" rx="6" className="fill-accent-solid" />
      <path
        d="M19 11.5V8a1.5 1.5 0 0 0-1.5-1.5h-11A1.5 1.5 0 0 0 5 8v7.5A1.5 1.5 0 0 0 6.5 17H10M5.5 7.5 12 12l6.5-4.5M19 14.5v.5a2 2 0 0 1-2 2h-3.5m1.75-2-2 2 2 2"
        stroke="#fff"
        strokeWidth="1.5"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}

/** The mark with the name beside it. */
export function Wordmark(): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 text-base font-semibold tracking-tight">
      <Mark />
      Nixie
    </span>
  );
}
