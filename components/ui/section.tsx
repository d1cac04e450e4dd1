import clsx from 'clsx';
import { useId, type ComponentProps, type ReactNode } from 'react';

interface SectionProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** A part of a page under an `h2`; it is a region named by its title. */
export function Section({
  title,
  description,
  actions,
  className,
  children,
}: SectionProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className={clsx('flex min-w-0 flex-col gap-2', className)}>
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1.5">
        <div className="min-w-0">
          <h2 id={id} className="font-semibold">
            {title}
          </h2>
          {description && <p className="text-ink-faint">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-1.5">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A hairline box; `flush` drops the padding, for a table or list. */
export function Card({
  flush,
  className,
  ...rest
}: ComponentProps<'div'> & { flush?: boolean }): ReactNode {
  return (
    <div
      className={clsx(
        'min-w-0 rounded-lg border bg-surface',
        flush ? 'overflow-hidden' : 'p-4',
        className,
      )}
      {...rest}
    />
  );
}
