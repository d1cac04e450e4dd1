import clsx from 'clsx';
import { CircleAlert, Inbox, Lock, SearchX, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorMessage, problemOf } from '@/components/api/client';
import { Button } from './button';

const WIDTHS = ['w-2/3', 'w-5/6', 'w-1/2', 'w-3/4'];

/** Grey lines in place of what is on its way. They wait a moment, so a prompt answer flashes none. */
export function LoadingState({
  rows = 5,
  label = 'Loading',
}: {
  rows?: number;
  label?: string;
}): ReactNode {
  return (
    <div role="status" aria-label={label} className="flex animate-pulse flex-col gap-5 p-4">
      {Array.from({ length: rows }, (_, row) => (
        <div
          key={row}
          className={clsx(
            'h-3 rounded-sm bg-hover transition-opacity delay-150 starting:opacity-0',
            WIDTHS[row % WIDTHS.length],
          )}
        />
      ))}
    </div>
  );
}

interface EmptyStateProps {
  icon?: LucideIcon;
  title: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

/** Says that there is nothing here, and what to do about it. */
export function EmptyState({
  icon: Icon = Inbox,
  title,
  action,
  children,
}: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-col items-center px-4 py-14 text-center">
      <span className="mb-3 flex size-11 -rotate-6 items-center justify-center rounded-full border border-dashed border-control text-ink-faint">
        <Icon aria-hidden className="size-4.5" />
      </span>
      <p className="font-medium">{title}</p>
      {children && <div className="mt-1 max-w-md wrap-anywhere text-ink-faint">{children}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** A read that failed. A refusal or a missing thing is said as such, with no retry. */
export function ErrorState({
  error,
  onRetry,
}: {
  error: unknown;
  onRetry?: () => unknown;
}): ReactNode {
  const code = problemOf(error)?.code;
  const retry = onRetry && <Button onClick={() => void onRetry()}>Try again</Button>;
  let look: EmptyStateProps = {
    icon: CircleAlert,
    title: 'This could not be loaded',
    action: retry,
  };
  if (code === 'forbidden') look = { icon: Lock, title: 'You cannot see this' };
  if (code === 'gone') look = { icon: SearchX, title: 'No longer stored' };
  if (code === 'not_found') look = { icon: SearchX, title: 'Not found' };
  return (
    <div role="alert">
      <EmptyState {...look}>{errorMessage(error)}</EmptyState>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  rows?: number;
  children: (data: Data) => ReactNode;
}

/** Renders a query's data, or else its loading or error state. */
export function Loaded<Data>({ query, rows, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <ErrorState error={query.error} onRetry={query.refetch} />;
  return <LoadingState rows={rows} />;
}
