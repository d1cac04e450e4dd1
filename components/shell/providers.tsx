'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { Tooltip } from 'radix-ui';
import { Suspense, useState, type ReactNode } from 'react';
import { Toaster } from 'sonner';
import { problemOf } from '@/components/api/client';

function createQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      // The server is often on this machine or network, so the browser's "offline" means nothing.
      queries: {
        networkMode: 'always',
        retry: (failures, error) => failures < 1 && (problemOf(error)?.status ?? 500) >= 500,
      },
      mutations: { networkMode: 'always' },
    },
  });
}

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient);
  return (
    <QueryClientProvider client={queryClient}>
      <NuqsAdapter>
        <Tooltip.Provider delayDuration={300}>
          <Suspense>{children}</Suspense>
          <Toaster
            theme="system"
            toastOptions={{
              className: 'border-line-strong! bg-raised! font-sans text-ink! shadow-overlay!',
            }}
          />
        </Tooltip.Provider>
      </NuqsAdapter>
    </QueryClientProvider>
  );
}
