import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorMessage } from '@/components/api/client';
import { describeFieldError, fieldErrorsOf } from '@/components/api/field-errors';
import { useShownMessages } from './field-message';
import { TONE_TEXT, type Tone } from './tone';

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

interface CalloutProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  /** Buttons, at the end. */
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A notice in the flow of a page; `danger` is announced as an alert. */
export function Callout({
  tone = 'neutral',
  icon,
  title,
  action,
  className,
  children,
}: CalloutProps): ReactNode {
  const Icon = icon ?? ICONS[tone];
  return (
    <div
      role={tone === 'danger' ? 'alert' : undefined}
      className={clsx(
        'flex flex-wrap items-center gap-x-3 gap-y-2 rounded-md border border-current/20 bg-current/5 px-3 py-2',
        TONE_TEXT[tone],
        className,
      )}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2">
        <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0" />
        <div className="min-w-0 flex-1 wrap-anywhere text-ink">
          {title && <p className="font-medium">{title}</p>}
          {children && <div className={clsx(title && 'text-ink-muted')}>{children}</div>}
        </div>
      </div>
      {action && <div className="flex flex-wrap gap-2">{action}</div>}
    </div>
  );
}

/** A failed action's message, less what stands under its own field; nothing while `error` is null. */
export function ErrorCallout({
  error,
  className,
}: {
  error: unknown;
  className?: string;
}): ReactNode {
  const shown = useShownMessages();
  const named = fieldErrorsOf(error);
  const left = named.filter(({ message }) => !shown.some((text) => text.endsWith(message)));
  if (!error || (named.length > 0 && left.length === 0)) return null;
  return (
    <Callout tone="danger" className={className}>
      {left.length < named.length ? left.map(describeFieldError).join('; ') : errorMessage(error)}
    </Callout>
  );
}
