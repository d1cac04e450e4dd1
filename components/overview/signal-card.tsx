import clsx from 'clsx';
import { useId, type ReactNode } from 'react';
import { Link } from '@/components/ui/link';

export interface Figure {
  value: string;
  label: string;
  /**
   * Only where a list holds exactly what was counted. What happened in a span has no such list, since
   * its items have been tried again, regrouped or pruned since.
   */
  href?: string;
  /** A text colour class, for a figure that calls for attention. */
  colour?: string | false;
}

interface SignalCardProps {
  title: string;
  meaning: string;
  /** Null when nothing was measured, which is not a zero. */
  headline: Omit<Figure, 'href'> | null;
  details: (Figure | false)[];
  /** A list that follows up on the figures, and says in its own words what it holds. */
  related?: { label: string; href: string } | false;
  children: ReactNode;
}

function Detail({ value, label, href, colour }: Figure): ReactNode {
  const text = (
    <>
      <b className={clsx('font-medium', colour || (!href && 'text-ink'))}>{value}</b> {label}
    </>
  );
  if (!href) return <li className="py-1 text-ink-faint">{text}</li>;
  return (
    <li>
      <Link href={href} className="link inline-block py-1">
        {text}
      </Link>
    </li>
  );
}

/** The parts of cards that stand side by side line up, however their text wraps. */
export function SignalCard({
  title,
  meaning,
  headline,
  details,
  related,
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
          <p className="text-ink-muted">
            <span
              className={clsx(
                'mr-1 text-2xl font-semibold tracking-tight',
                headline.colour || 'text-ink',
              )}
            >
              {headline.value}
            </span>{' '}
            {headline.label}
          </p>
        ) : (
          <p className="text-base leading-8 text-ink-faint">Nothing to measure</p>
        )}
        <ul className="flex flex-wrap gap-x-4 text-xs">
          {details
            .filter((figure) => figure !== false)
            .map((figure) => (
              <Detail key={figure.label} {...figure} />
            ))}
          {related && (
            <li>
              <Link href={related.href} className="link inline-block py-1">
                {related.label}
              </Link>
            </li>
          )}
        </ul>
      </div>
      {children}
    </section>
  );
}
