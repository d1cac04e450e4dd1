'use client';

import clsx from 'clsx';
import { Check, type LucideIcon } from 'lucide-react';
import {
  cloneElement,
  useState,
  type ComponentProps,
  type FocusEvent,
  type ReactElement,
  type ReactNode,
} from 'react';
import { ALLOWED } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { loadedOverlays, useOverlays } from './overlays';

export const MENU_ITEM =
  'flex min-h-7.5 cursor-pointer items-center gap-2 rounded-md px-2 py-1 outline-none select-none data-highlighted:bg-hover aria-disabled:cursor-not-allowed aria-disabled:text-ink-faint';

interface MenuProps {
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

/** A drop-down of `MenuItem`s, opened by a `trigger` button. */
export function Menu({ trigger, align = 'end', children }: MenuProps): ReactNode {
  const [isWanted, setWanted] = useState(false);
  const [isByKey, setByKey] = useState(false);
  const overlays = useOverlays(isWanted);

  // Until it is first opened, a menu is only its button.
  if (!isWanted || !overlays) {
    return cloneElement(trigger as ReactElement<ComponentProps<'button'>>, {
      'aria-haspopup': 'menu',
      'aria-expanded': false,
      onClick: ({ detail }) => {
        setByKey(detail === 0);
        setWanted(true);
      },
    });
  }

  /** Radix does this by itself once it is there to see the key. */
  function enterByKey({ currentTarget }: FocusEvent): void {
    if (!isByKey) return;
    setByKey(false);
    currentTarget.querySelector<HTMLElement>('[role^=menuitem]')?.focus();
  }

  const { DropdownMenu } = overlays;
  return (
    <DropdownMenu.Root modal={false} defaultOpen>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          onFocus={enterByKey}
          sideOffset={4}
          collisionPadding={8}
          className="overlay max-h-(--radix-dropdown-menu-content-available-height) max-w-80 min-w-48 overflow-y-auto p-1"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  onSelect: () => void;
  icon?: LucideIcon;
  danger?: boolean;
  permission?: Permission;
  children: ReactNode;
}

/** One choice in a menu; when refused, the reason is written under it. */
export function MenuItem({
  onSelect,
  icon: Icon,
  danger,
  permission = ALLOWED,
  children,
}: MenuItemProps): ReactNode {
  const { DropdownMenu } = loadedOverlays();
  return (
    <DropdownMenu.Item
      aria-disabled={!permission.allowed || undefined}
      onSelect={permission.allowed ? onSelect : (event) => event.preventDefault()}
      className={clsx(MENU_ITEM, danger && 'text-danger')}
    >
      {Icon && <Icon aria-hidden className="size-3.5 shrink-0 opacity-75" />}
      <span className="min-w-0 flex-1">
        {children}
        {!permission.allowed && <span className="block text-xs">{permission.reason}</span>}
      </span>
    </DropdownMenu.Item>
  );
}

interface MenuChoiceProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  options: readonly { value: Value; label: ReactNode }[];
  /** For a choice that qualifies the menu's other items. */
  staysOpen?: boolean;
}

/** Items of which one has a tick. */
export function MenuChoice<Value extends string>({
  label,
  value,
  onChange,
  options,
  staysOpen,
}: MenuChoiceProps<Value>): ReactNode {
  const { DropdownMenu } = loadedOverlays();
  return (
    <DropdownMenu.RadioGroup aria-label={label} value={value}>
      {options.map((option) => (
        <DropdownMenu.RadioItem
          key={option.value}
          value={option.value}
          onSelect={(event) => {
            if (staysOpen) event.preventDefault();
            onChange(option.value);
          }}
          className={MENU_ITEM}
        >
          <Check aria-hidden className={clsx('size-3.5', option.value !== value && 'invisible')} />
          {option.label}
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

/** A hairline between a menu's parts. */
export function MenuSeparator(): ReactNode {
  return <div role="separator" className="-mx-1 my-1 border-t" />;
}
