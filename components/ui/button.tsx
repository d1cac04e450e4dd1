'use client';

import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { ALLOWED } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { ICON_BELOW } from './icon-below';
import { Keys } from './kbd';
import { Link } from './link';
import { Tooltip } from './tooltip';

const VARIANTS = {
  primary: 'border-transparent bg-accent-solid text-white hover:brightness-90',
  secondary: 'border-line-strong bg-raised text-ink hover:bg-hover',
  ghost: 'border-transparent text-ink-muted hover:bg-hover hover:text-ink',
  danger: 'border-transparent bg-danger-solid text-white hover:brightness-90',
};

const SIZES = {
  sm: { text: 'h-6.5 px-2 text-xs', icon: 'size-6.5' },
  md: { text: 'h-8 px-2.5 text-sm', icon: 'size-8' },
  lg: { text: 'h-10 px-4 text-sm', icon: 'size-10' },
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  /** With no children, give an `aria-label`, which is also the tooltip. */
  icon?: LucideIcon;
  /** Below this breakpoint it shows only its icon, and its children are its tooltip. */
  iconBelow?: keyof typeof ICON_BELOW;
  /** The key that does the same, such as `r` or `mod+Enter`; bind it with `useHotkeys`. */
  shortcut?: string;
  /** When refused, the control does nothing, can still be focused, and says why. */
  permission?: Permission;
  className?: string;
  children?: ReactNode;
}

function classesFor({ variant = 'secondary', size = 'md', className, children }: Look): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap select-none',
    'disabled:cursor-not-allowed disabled:opacity-50 aria-disabled:cursor-not-allowed aria-disabled:opacity-50',
    VARIANTS[variant],
    SIZES[size][children ? 'text' : 'icon'],
    className,
  );
}

function Content({
  icon: Icon,
  iconBelow,
  shortcut,
  children,
  busy,
}: Look & { busy?: boolean }): ReactNode {
  return (
    <>
      {busy && <LoaderCircle aria-hidden className="size-3.5 shrink-0 animate-spin" />}
      {!busy && Icon && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {iconBelow ? <span className={ICON_BELOW[iconBelow].className}>{children}</span> : children}
      {shortcut && (
        <span aria-hidden className="hidden md:flex">
          <Keys shortcut={shortcut} />
        </span>
      )}
    </>
  );
}

function hintFor(
  { iconBelow, children }: Look,
  label?: string,
): { content: ReactNode; media?: string } {
  if (iconBelow) return { content: children, media: ICON_BELOW[iconBelow].media };
  return { content: !children && label };
}

/** A button; `busy` shows a spinner and ignores clicks. Its `type` is "button" unless given. */
export function Button({
  variant,
  size,
  icon,
  iconBelow,
  shortcut,
  permission = ALLOWED,
  busy = false,
  className,
  children,
  onClick,
  ...rest
}: Look & ComponentProps<'button'> & { busy?: boolean }): ReactNode {
  const reason = permission.allowed ? undefined : permission.reason;
  const inert = busy || !permission.allowed;
  const hint = reason ? { content: reason } : hintFor({ iconBelow, children }, rest['aria-label']);
  return (
    <Tooltip {...hint} openOnClick={Boolean(reason)}>
      <button
        type="button"
        aria-disabled={inert || undefined}
        aria-description={reason}
        aria-keyshortcuts={shortcut?.replace(/^mod(.+)/, 'Control$1 Meta$1')}
        className={classesFor({ variant, size, className, children })}
        onClick={inert ? (event) => event.preventDefault() : onClick}
        {...rest}
      >
        <Content {...{ icon, iconBelow, shortcut, busy }}>{children}</Content>
      </button>
    </Tooltip>
  );
}

/** A link that looks like a button. With `download` it is a plain anchor, for files from the API. */
export function LinkButton({
  href,
  download,
  'aria-label': label,
  ...look
}: Look & { href: string; download?: boolean; 'aria-label'?: string }): ReactNode {
  if (look.permission?.allowed === false) return <Button aria-label={label} {...look} />;
  const Anchor = download ? 'a' : Link;
  return (
    <Tooltip {...hintFor(look, label)}>
      <Anchor href={href} download={download} aria-label={label} className={classesFor(look)}>
        <Content {...look} />
      </Anchor>
    </Tooltip>
  );
}
