'use client';

import type { ReactNode } from 'react';
import { Button, LinkButton } from '@/components/ui/button';
import { Wordmark } from '@/components/ui/mark';
import { Card } from '@/components/ui/section';

interface DeadEndProps {
  title: string;
  reload?: boolean;
  children: ReactNode;
}

/** A whole page for when there is nothing else to show. */
export function DeadEnd({ title, reload, children }: DeadEndProps): ReactNode {
  return (
    <main className="flex min-h-dvh items-center justify-center p-4">
      <Card flush className="w-full max-w-sm">
        <div aria-hidden className="airmail h-1" />
        <div className="p-6">
          <Wordmark />
          <h1 className="mt-5 text-base font-semibold">{title}</h1>
          <p className="mt-1 text-ink-muted">{children}</p>
          <div className="mt-5 flex gap-2">
            {reload && (
              <Button variant="primary" onClick={() => window.location.reload()}>
                Reload
              </Button>
            )}
            <LinkButton href="/">Go to triage</LinkButton>
          </div>
        </div>
      </Card>
    </main>
  );
}
