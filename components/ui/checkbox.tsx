'use client';

import clsx from 'clsx';
import { Check, Minus } from 'lucide-react';
import { Checkbox as CheckboxPrimitive, Switch as SwitchPrimitive } from 'radix-ui';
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

/** A tick box: `checked` (or "indeterminate") and `onCheckedChange`. */
export function Checkbox({
  label,
  help,
  className,
  ...rest
}: Labels & ComponentProps<typeof CheckboxPrimitive.Root>): ReactNode {
  const id = useId();
  const Icon = rest.checked === 'indeterminate' ? Minus : Check;
  return (
    <Labelled {...{ id, label, help }}>
      <CheckboxPrimitive.Root
        id={id}
        aria-describedby={help ? `${id}-help` : undefined}
        className={clsx(
          'group/box -m-1 flex size-6 shrink-0 items-center justify-center rounded-md -outline-offset-2 disabled:opacity-50',
          className,
        )}
        {...rest}
      >
        <span className="flex size-3.5 items-center justify-center rounded-sm border border-accent-solid bg-accent-solid text-white group-aria-[checked=false]/box:border-control group-aria-[checked=false]/box:bg-surface">
          <CheckboxPrimitive.Indicator>
            <Icon aria-hidden className="size-3" strokeWidth={3} />
          </CheckboxPrimitive.Indicator>
        </span>
      </CheckboxPrimitive.Root>
    </Labelled>
  );
}

/** An on/off switch: `checked` and `onCheckedChange`. */
export function Switch({
  label,
  help,
  ...rest
}: Labels & Omit<ComponentProps<typeof SwitchPrimitive.Root>, 'className'>): ReactNode {
  const id = useId();
  return (
    <Labelled {...{ id, label, help }}>
      <SwitchPrimitive.Root
        id={id}
        aria-describedby={help ? `${id}-help` : undefined}
        className="h-4.5 w-8 shrink-0 rounded-full bg-control p-0.5 disabled:opacity-50 aria-checked:bg-accent-solid"
        {...rest}
      >
        <SwitchPrimitive.Thumb className="block size-3.5 rounded-full bg-white transition-transform data-[state=checked]:translate-x-3.5" />
      </SwitchPrimitive.Root>
    </Labelled>
  );
}
