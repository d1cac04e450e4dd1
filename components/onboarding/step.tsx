import clsx from 'clsx';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';

interface StepProps {
  number: number;
  title: string;
  description: ReactNode;
  done: boolean;
  action?: ReactNode;
  children?: ReactNode;
}

export function Step({ number, title, description, done, action, children }: StepProps): ReactNode {
  return (
    <li className="flex gap-3 border-t p-4 first:border-t-0">
      <span
        aria-hidden
        className={clsx(
          'flex size-5 shrink-0 items-center justify-center rounded-full text-xs font-medium',
          done ? 'bg-success text-surface' : 'border border-control text-ink-muted',
        )}
      >
        {done ? <Check className="size-3" strokeWidth={3} /> : number}
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-3">
        <div className="flex flex-wrap items-start gap-3">
          <div className="min-w-0 flex-1 basis-64">
            <h3 className="font-medium">
              {title}
              {done && <span className="sr-only"> (done)</span>}
            </h3>
            <p className="wrap-anywhere text-ink-faint">{description}</p>
          </div>
          {action}
        </div>
        {children}
      </div>
    </li>
  );
}
