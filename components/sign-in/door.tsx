import type { ReactNode } from 'react';
import { Wordmark } from '@/components/ui/mark';
import { Card } from '@/components/ui/section';

interface DoorProps {
  title: string;
  description?: ReactNode;
  children: ReactNode;
}

/** The frame of the pages that are shown before signing in. */
export function Door({ title, description, children }: DoorProps): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-md flex-col gap-5 px-4 pt-[10vh] pb-8">
      <Wordmark />
      <Card flush>
        <div aria-hidden className="h-1.5 airmail" />
        <div className="flex flex-col gap-5 p-5 sm:p-6">
          <div>
            <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
            {description && <p className="mt-1 text-ink-muted">{description}</p>}
          </div>
          {children}
        </div>
      </Card>
    </main>
  );
}
