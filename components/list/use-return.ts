import { useQueryClient } from '@tanstack/react-query';
import { usePathname } from 'next/navigation';
import { useEffect, useLayoutEffect, useState } from 'react';
import { rowsKey, type RowPages, type Sort } from '@/components/queries/dead-letters';
import type { Choice } from './use-selection';

/** It is kept with the queries, so that it goes with them when the reader's access changes. */
const LEFT_KEY = ['list-as-left'];
const KEPT_MS = 30 * 60_000;

/** Where the reader was in the list. */
interface Place {
  choice: Choice;
  focusedId: string | null;
}

interface Left extends Place {
  visit: string;
  rows: RowPages | undefined;
}

/** Back and Forward return to an entry of the history, while a link to the same list makes a new one. */
function nameVisit(q: string, sort: Sort): string {
  return JSON.stringify([q, sort, globalThis.navigation?.currentEntry?.key]);
}

/** After Back, puts back the rows as they were left, and gives the reader's place in them. */
export function useReturn(q: string, sort: Sort): Place | undefined {
  const client = useQueryClient();
  const [found] = useState(() => {
    const left = client.getQueryData<Left>(LEFT_KEY);
    return left && left.visit === nameVisit(q, sort) ? { left, key: rowsKey(q, sort) } : undefined;
  });
  useLayoutEffect(() => {
    if (found) client.setQueryData(found.key, found.left.rows);
  }, [client, found]);
  return found?.left;
}

export function useRememberPlace(q: string, sort: Sort, place: Place): void {
  const client = useQueryClient();
  const pathname = usePathname();
  useEffect(() => {
    function remember(): void {
      if (location.pathname !== pathname) return;
      const left: Left = {
        ...place,
        visit: nameVisit(q, sort),
        rows: client.getQueryData(rowsKey(q, sort)),
      };
      client.setQueryDefaults(LEFT_KEY, { gcTime: KEPT_MS, structuralSharing: false });
      client.setQueryData(LEFT_KEY, left);
    }
    remember();
    // Opening an item makes a new entry, and the list may be left before it is drawn again.
    globalThis.navigation?.addEventListener('currententrychange', remember);
    return () => globalThis.navigation?.removeEventListener('currententrychange', remember);
  });
}
