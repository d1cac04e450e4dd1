import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link';

interface PageHeaderProps {
  title: ReactNode;
  /** The pages above this one. */
  crumbs?: { href: string; label: ReactNode }[];
  /** Badges or a few words beside the title. */
  meta?: ReactNode;
  actions?: ReactNode;
}

/** The bar at the top of every page, holding its `h1`. Put a `PageBody` after it. */
export function PageHeader({ title, crumbs = [], meta, actions }: PageHeaderProps): ReactNode {
  return (
    <header className="flex min-h-12 shrink-0 scroll-mt-12 flex-wrap items-center gap-x-3 gap-y-2 border-b px-4 py-1.5 md:px-5">
      <div className="flex min-w-0 items-center gap-1.5">
        {crumbs.map(({ href, label }) => (
          <span key={href} className="flex shrink-0 items-center gap-1.5 text-ink-faint">
            <Link href={href} className="py-0.5 hover:text-ink">
              {label}
            </Link>
            <ChevronRight aria-hidden className="size-3" />
          </span>
        ))}
        <h1 className="truncate font-semibold">{title}</h1>
      </div>
      {meta && <div className="flex flex-wrap items-center gap-2 text-ink-faint">{meta}</div>}
      {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}

const WIDTHS = { narrow: 'max-w-3xl', wide: 'max-w-7xl', full: '' };

/** A page's padded column, with a gap between its children. */
export function PageBody({
  width = 'wide',
  children,
}: {
  width?: keyof typeof WIDTHS;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={clsx('mx-auto flex w-full flex-col gap-6 p-4 md:p-5', WIDTHS[width])}>
      {children}
    </div>
  );
}
