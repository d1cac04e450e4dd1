import clsx from 'clsx';
import type { ReactNode } from 'react';

/** Facts in two columns; its children are `Description`s. */
export function DescriptionList({
  className,
  children,
}: {
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <dl
      className={clsx(
        'grid grid-cols-[max-content_minmax(0,1fr)] items-baseline gap-x-6 gap-y-1.5',
        className,
      )}
    >
      {children}
    </dl>
  );
}

/** One fact and its name. */
export function Description({
  term,
  children,
}: {
  term: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <dt className="text-ink-faint">{term}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
