'use client';

import { useRef, type ComponentProps, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { useHotkeys } from '@/components/ui/use-hotkeys';

/** A button that its `shortcut` clicks, so that the key is refused whenever a click would be. */
export function KeyButton(props: ComponentProps<typeof Button>): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  useHotkeys(props.shortcut ? { [props.shortcut]: () => button.current?.click() } : {});
  return <Button ref={button} {...props} />;
}
