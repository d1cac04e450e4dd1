'use client';

import { Database } from 'lucide-react';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { LinkTabs } from '@/components/ui/tabs';
import { SETTINGS_PAGES } from './pages';

/** Around every settings page, each of which brings its own `PageHeader` and `PageBody`. */
export function SettingsFrame({ children }: { children: ReactNode }): ReactNode {
  const pathname = usePathname();
  const { instance } = useMe();
  return (
    <div className="flex min-h-full shrink-0 flex-col">
      <LinkTabs
        label="Settings"
        className="shrink-0 border-b bg-sunken px-2 md:px-3"
        tabs={SETTINGS_PAGES.map((page) => ({ ...page, current: pathname.startsWith(page.href) }))}
      />
      <div className="flex-1">{children}</div>
      {instance.engine === 'embedded' && (
        <p className="flex gap-2 border-t px-4 py-2.5 text-xs text-ink-faint md:px-5">
          <Database aria-hidden className="mt-0.5 size-3 shrink-0" />
          <span>
            This store is embedded. It survives a killed process, but not a power cut. To keep data
            that you cannot lose, set <code>DATABASE_URL</code> to a PostgreSQL server.
          </span>
        </p>
      )}
    </div>
  );
}
