'use client';

import { useQuery } from '@tanstack/react-query';
import { Menu, Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { problemOf } from '@/components/api/client';
import { ME_QUERY, useMe } from '@/components/api/use-me';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { ICON_BELOW } from '@/components/ui/icon-below';
import { Keys } from '@/components/ui/kbd';
import { Link } from '@/components/ui/link';
import { Wordmark } from '@/components/ui/mark';
import { focusFilter, moveRowFocus } from '@/components/ui/move-focus';
import { onDemand } from '@/components/ui/on-demand';
import { Tooltip } from '@/components/ui/tooltip';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import type { Me } from '@/domain/access/replies';
import { InertUntilHydrated } from './inert-until-hydrated';
import { Navigation } from './navigation';
import { ACCESS_CHECK_MS, useAccessWatch } from './use-access-watch';
import { UserMenu } from './user-menu';

const DemoPanel = onDemand(async () => (await import('@/components/demo/demo-panel')).DemoPanel);
const Palette = onDemand(async () => (await import('./palette')).Palette);
const Shortcuts = onDemand(async () => (await import('./shortcuts')).Shortcuts);

type Overlay = 'menu' | 'palette' | 'help';

function Frame({ children }: { children: ReactNode }): ReactNode {
  const { instance } = useMe();
  const [overlay, setOverlay] = useState<Overlay | null>(null);
  const close = (): void => setOverlay(null);
  useHotkeys(
    {
      'mod+k': () => setOverlay('palette'),
      '?': () => setOverlay('help'),
      '/': () => focusFilter() || setOverlay('palette'),
      j: () => moveRowFocus(1),
      k: () => moveRowFocus(-1),
    },
    { fallback: true },
  );

  return (
    <InertUntilHydrated className="flex h-dvh flex-col lg:flex-row">
      <a
        href="#main"
        className="fixed -top-20 left-2 z-50 rounded-md bg-raised px-3 py-2 focus:top-2"
      >
        Skip to content
      </a>
      <header className="flex shrink-0 items-center gap-1 px-2 py-1.5 lg:w-50 lg:flex-col lg:items-stretch lg:gap-2 lg:p-2">
        <Button
          variant="ghost"
          icon={Menu}
          aria-label="Menu"
          className="lg:hidden"
          onClick={() => setOverlay('menu')}
        />
        <Link href="/" className="mr-auto flex items-center px-1 lg:h-12">
          <Wordmark />
        </Link>
        <Tooltip content="Go to…" media={ICON_BELOW.lg.media}>
          <button
            type="button"
            onClick={() => setOverlay('palette')}
            className="flex h-8 items-center gap-2.5 rounded-md px-2.25 text-ink-faint hover:bg-hover hover:text-ink"
          >
            <Search aria-hidden className="size-4" />
            <span className={ICON_BELOW.lg.className}>Go to…</span>
            <span aria-hidden className="ml-auto flex max-lg:hidden">
              <Keys shortcut="mod+K" />
            </span>
          </button>
        </Tooltip>
        <div className="flex-1 max-lg:hidden">
          <Navigation />
        </div>
        {instance.demo && <DemoPanel />}
        <UserMenu onHelp={() => setOverlay('help')} />
      </header>
      <main
        id="main"
        tabIndex={0}
        className="relative flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto border-t bg-surface -outline-offset-2 lg:my-2 lg:mr-2 lg:rounded-lg lg:border"
      >
        {children}
      </main>
      <Dialog open={overlay === 'menu'} onOpenChange={close} title="Menu">
        <Navigation onNavigate={close} />
      </Dialog>
      <Dialog open={overlay === 'palette'} onOpenChange={close} title="Go anywhere" wide>
        <Palette onDone={close} />
      </Dialog>
      <Dialog open={overlay === 'help'} onOpenChange={close} title="Keyboard shortcuts">
        <Shortcuts />
      </Dialog>
    </InertUntilHydrated>
  );
}

/** The frame around every signed-in page. `me` is who the server found to be looking. */
export function Shell({ me, children }: { me: Me; children: ReactNode }): ReactNode {
  const query = useQuery({
    ...ME_QUERY,
    initialData: me,
    refetchInterval: ACCESS_CHECK_MS,
    refetchOnWindowFocus: 'always',
  });
  const generation = useAccessWatch(query);
  // The browser is on its way to the sign-in page.
  if (problemOf(query.error)?.code === 'unauthenticated') return null;
  return <Frame key={generation}>{children}</Frame>;
}
