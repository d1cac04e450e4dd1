'use client';

import { Database } from 'lucide-react';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { LinkTabs } from '@/components/ui/tabs';

const PAGES = [
  { href: '/settings/destinations', label: 'Destinations' },
  { href: '/settings/endpoints', label: 'Endpoints' },
  { href: '/settings/collectors', label: 'Collectors' },
  { href: '/settings/alerts', label: 'Alerts' },
  { href: '/settings/retention', label: 'Retention' },
  { href: '/settings/teams', label: 'Teams' },
  { href: '/settings/people', label: 'People' },
  { href: '/settings/tokens', label: 'Tokens' },
  { href: '/settings/account', label: 'Account' },
];

/** Around every settings page, each of which brings its own `PageHeader` and `PageBody`. */
export function SettingsFrame({ children }: { children: ReactNode }): ReactNode {
  const pathname = usePathname();
  const { instance } = useMe();
  return (
    <div className="flex min-h-full shrink-0 flex-col">
      <LinkTabs
        label="Settings"
        className="shrink-0 border-b bg-sunken px-2 md:px-3"
        tabs={PAGES.map((page) => ({ ...page, current: pathname.startsWith(page.href) }))}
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
