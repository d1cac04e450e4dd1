import clsx from 'clsx';
import { useId, type ReactNode } from 'react';
import { Link } from '@/components/ui/link';

export interface Figure {
  value: string;
  label: string;
  href: string;
  /** A text colour class, for a figure that calls for attention. */
  colour?: string | false;
}

interface SignalCardProps {
  title: string;
  meaning: string;
  /** Null when nothing was measured, which is not a zero. */
  headline: Figure | null;
  details: (Figure | false)[];
  children: ReactNode;
}

/** The parts of cards that stand side by side line up, however their text wraps. */
export function SignalCard({
  title,
  meaning,
  headline,
  details,
  children,
}: SignalCardProps): ReactNode {
  const id = useId();
  return (
    <section
      aria-labelledby={id}
      className="row-span-3 grid min-w-0 grid-cols-1 grid-rows-subgrid gap-0 rounded-lg border p-4 pb-2"
    >
      <div>
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        <p className="text-xs text-ink-faint">{meaning}</p>
      </div>
      <div className="pt-2 pb-4">
        {headline ? (
          <Link href={headline.href} className="group text-ink-muted">
            <span
              className={clsx(
                'mr-1 text-2xl font-semibold tracking-tight group-hover:underline',
                headline.colour || 'text-ink',
              )}
            >
              {headline.value}
            </span>{' '}
            {headline.label}
          </Link>
        ) : (
          <p className="text-base leading-8 text-ink-faint">Nothing to measure</p>
        )}
        <ul className="flex flex-wrap gap-x-4 text-xs">
          {details
            .filter((figure) => figure !== false)
            .map(({ value, label, href, colour }) => (
              <li key={label}>
                <Link href={href} className="inline-block py-1 text-ink-faint hover:underline">
                  <b className={clsx('font-medium', colour || 'text-ink')}>{value}</b> {label}
                </Link>
              </li>
            ))}
        </ul>
      </div>
      {children}
    </section>
  );
}
