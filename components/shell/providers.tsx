'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { useServerInsertedHTML } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { isServer } from '@/components/api/page-read';
import { createQueryClient } from '@/components/api/query-client';
import { createServerQueries, type ServerQueries } from '@/components/api/server-query-client';
import { FormGuards } from '@/components/forms/form-guards';
import { DrawnAt } from '@/components/ui/clock';
import { loadAheadWhenIdle } from '@/components/ui/on-demand';
import { Toaster } from '@/components/ui/toast';
import { QueryState } from './query-state';

function createQueries(): ServerQueries {
  return isServer
    ? createServerQueries()
    : { client: createQueryClient(), takeScripts: () => null };
}

/** There is no Suspense boundary here: a page is sent whole, with its first data. */
export function Providers({
  drawnAt,
  children,
}: {
  drawnAt: number;
  children: ReactNode;
}): ReactNode {
  const [{ client, takeScripts }] = useState(createQueries);
  useServerInsertedHTML(takeScripts);
  useEffect(loadAheadWhenIdle, []);
  return (
    <QueryClientProvider client={client}>
      <QueryState>
        <DrawnAt value={drawnAt}>
          <FormGuards>{children}</FormGuards>
        </DrawnAt>
        <Toaster />
      </QueryState>
    </QueryClientProvider>
  );
}
