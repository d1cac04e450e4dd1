import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

interface TableProps extends ComponentProps<'table'> {
  label: string;
  /** The `Th`s of one heading row, and then the children are the `Tr`s. Without it, give `thead` and `tbody`. */
  head?: ReactNode;
}

/** A dense table that scrolls sideways where it does not fit. */
export function Table({ label, head, className, children, ...rest }: TableProps): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className="relative overflow-x-auto -outline-offset-2"
    >
      <table aria-label={label} className={clsx('w-full text-left', className)} {...rest}>
        {head && (
          <thead>
            <tr>{head}</tr>
          </thead>
        )}
        {head ? <tbody>{children}</tbody> : children}
      </table>
    </div>
  );
}

/** A body row. */
export function Tr({ className, ...rest }: ComponentProps<'tr'>): ReactNode {
  return (
    <tr
      className={clsx(
        'border-t hover:bg-sunken has-[[data-row-link]:focus-visible]:bg-selected',
        className,
      )}
      {...rest}
    />
  );
}

/** A column heading; `numeric` aligns it to the right. */
export function Th({
  numeric,
  className,
  ...rest
}: ComponentProps<'th'> & { numeric?: boolean }): ReactNode {
  return (
    <th
      scope="col"
      className={clsx(
        'h-8 px-3 text-xs font-medium whitespace-nowrap text-ink-faint',
        numeric && 'text-right',
        className,
      )}
      {...rest}
    />
  );
}

/** Heads a column of buttons, with a name that only a screen reader needs. */
export function ActionsTh(): ReactNode {
  return (
    <Th>
      <span className="sr-only">Actions</span>
    </Th>
  );
}

/** A cell; `numeric` aligns it to the right. */
export function Td({
  numeric,
  className,
  ...rest
}: ComponentProps<'td'> & { numeric?: boolean }): ReactNode {
  return <td className={clsx('h-9 px-3 py-1.5', numeric && 'text-right', className)} {...rest} />;
}
