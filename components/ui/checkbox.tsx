'use client';

import clsx from 'clsx';
import { Check, Minus } from 'lucide-react';
import { useId, type ComponentProps, type ReactNode } from 'react';

interface Labels {
  /** Without it, give an `aria-label`. */
  label?: ReactNode;
  help?: ReactNode;
}

function Labelled({
  id,
  label,
  help,
  children,
}: Labels & { id: string; children: ReactNode }): ReactNode {
  if (!label) return children;
  return (
    <div className="flex items-start gap-2">
      <span className="flex h-5 items-center">{children}</span>
      <div className="min-w-0">
        <label htmlFor={id}>{label}</label>
        {help && (
          <p id={`${id}-help`} className="text-xs text-ink-faint">
            {help}
          </p>
        )}
      </div>
    </div>
  );
}

type Ticked = boolean | 'indeterminate';
type ButtonProps = Omit<ComponentProps<'button'>, 'children'>;

/** The box alone, for a long list that handles the clicks of all its rows in one place. */
export function TickBox({
  checked,
  className,
  ...rest
}: ButtonProps & { checked: Ticked }): ReactNode {
  const Icon = checked === 'indeterminate' ? Minus : Check;
  return (
    <button
      type="button"
      role="checkbox"
      aria-checked={checked === 'indeterminate' ? 'mixed' : checked}
      className={clsx(
        '-m-1 flex size-6 shrink-0 items-center justify-center rounded-md -outline-offset-2 disabled:opacity-50',
        className,
      )}
      {...rest}
    >
      <span
        className={clsx(
          'flex size-3.5 items-center justify-center rounded-sm border text-white',
          checked ? 'border-accent-solid bg-accent-solid' : 'border-control bg-surface',
        )}
      >
        {checked && <Icon aria-hidden className="size-3" strokeWidth={3} />}
      </span>
    </button>
  );
}

interface ToggleProps<Value> extends Labels, Omit<ButtonProps, 'onClick'> {
  checked: Value;
  onCheckedChange: (checked: boolean) => void;
}

/** A tick box: `checked` (or "indeterminate") and `onCheckedChange`. */
export function Checkbox({
  label,
  help,
  onCheckedChange,
  ...rest
}: ToggleProps<Ticked>): ReactNode {
  const id = useId();
  return (
    <Labelled {...{ id, label, help }}>
      <TickBox
        id={id}
        aria-describedby={help ? `${id}-help` : undefined}
        onClick={() => onCheckedChange(rest.checked !== true)}
        // Only the space bar ticks a box.
        onKeyDown={(event) =>
          event.key === 'Enter' && !event.metaKey && !event.ctrlKey && event.preventDefault()
        }
        {...rest}
      />
    </Labelled>
  );
}

/** An on/off switch: `checked` and `onCheckedChange`. */
export function Switch({
  label,
  help,
  checked,
  onCheckedChange,
  ...rest
}: Omit<ToggleProps<boolean>, 'className'>): ReactNode {
  const id = useId();
  return (
    <Labelled {...{ id, label, help }}>
      <button
        id={id}
        type="button"
        role="switch"
        aria-checked={checked}
        aria-describedby={help ? `${id}-help` : undefined}
        onClick={() => onCheckedChange(!checked)}
        className="h-4.5 w-8 shrink-0 rounded-full bg-control p-0.5 disabled:opacity-50 aria-checked:bg-accent-solid"
        {...rest}
      >
        <span
          className={clsx(
            'block size-3.5 rounded-full bg-white transition-transform',
            checked && 'translate-x-3.5',
          )}
        />
      </button>
    </Labelled>
  );
}
