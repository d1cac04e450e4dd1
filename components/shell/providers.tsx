'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { Tooltip } from 'radix-ui';
import { Suspense, useState, type ReactNode } from 'react';
import { Toaster } from 'sonner';
import { createQueryClient } from '@/components/api/query-client';
import { FormGuards } from '@/components/forms/form-guards';

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient);
  return (
    <QueryClientProvider client={queryClient}>
      <NuqsAdapter>
        <Tooltip.Provider delayDuration={300}>
          <FormGuards>
            <Suspense>{children}</Suspense>
          </FormGuards>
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
