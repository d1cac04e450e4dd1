import { useQuery } from '@tanstack/react-query';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useRules } from '@/components/queries/rules';
import { Link } from '@/components/ui/link';
import { canAnywhere } from '@/domain/access/abilities';
import type { Batch } from '@/domain/batches/replies';
import type { Page } from '@/domain/common/input';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';
import { placesFor } from './places';

/** Undefined until it is known, and for those who never approve. */
function useWaitingForMe(): number | undefined {
  const query = { status: 'awaiting_approval', limit: MAX_PAGE_SIZE };
  const enabled = canAnywhere(useMe(), 'approve');
  const rules = useRules(enabled).data?.filter(
    ({ status, can }) => status === 'awaiting_approval' && can.approve.allowed,
  );
  const batches = useQuery({
    queryKey: ['batches', 'waiting-for-me'],
    queryFn: ({ signal }) => api.get<Page<Batch>>('/batches', query, signal),
    select: ({ items }) => items.filter((batch) => batch.can.approve.allowed).length,
    enabled,
    refetchInterval: 10_000,
  }).data;
  return batches === undefined ? undefined : batches + (rules?.length ?? 0);
}

export function Navigation({ onNavigate }: { onNavigate?: () => void }): ReactNode {
  // A group's page belongs under Triage, and importing under Dead letters.
  const pathname = usePathname()
    .replace(/^\/groups\/.*/, '/')
    .replace(/^\/import$/, '/dead-letters');
  const waiting = useWaitingForMe();
  return (
    <nav aria-label="Main" className="flex flex-col gap-px">
      {placesFor(useMe()).map(({ path, href = path, label, icon: Icon }) => (
        <Link
          key={path}
          href={href}
          onClick={onNavigate}
          aria-current={pathname === path || pathname.startsWith(`${path}/`) ? 'page' : undefined}
          className="group flex h-10 items-center gap-2.5 rounded-md border border-transparent px-2 font-medium text-ink-muted hover:text-ink aria-[current]:border-line aria-[current]:bg-surface aria-[current]:text-ink lg:h-7.5"
        >
          <Icon aria-hidden className="size-4 text-ink-faint group-aria-[current]:text-accent" />
          {label}
          {path === '/approvals' && Boolean(waiting) && (
            <span className="ml-auto min-w-4.5 rounded-full bg-accent-solid px-1 text-center text-2xs leading-4.5 text-white">
              {waiting}
              <span className="sr-only"> waiting for you</span>
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
