'use client';

import { notifyManager, useQueryClient } from '@tanstack/react-query';
// Next.js has no hook before a move, so `useRouter` is given a router that asks first.
import { AppRouterContext } from 'next/dist/shared/lib/app-router-context.shared-runtime';
import { use, useEffect, useMemo, type ReactNode } from 'react';
import { fieldErrorsOf } from '@/components/api/field-errors';
import { Button } from '@/components/ui/button';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { depart, stay, useDeparture } from '@/components/ui/unsaved-work';
import { focusFirstError } from './form-errors';
import { guardRouter, watchLeaving } from './watch-leaving';
import { watchPresses } from './watch-presses';

function LeaveDialog(): ReactNode {
  const departure = useDeparture();
  if (!departure) return null;
  const isPage = departure.from === 'page';
  return (
    <Dialog
      open
      onOpenChange={stay}
      title={isPage ? 'Leave this page?' : 'Close without saving?'}
      description={departure.loss}
    >
      <DialogFooter closeLabel={isPage ? 'Stay' : 'Keep editing'}>
        <Button variant="danger" onClick={() => depart(departure)}>
          {isPage ? 'Leave' : 'Close without saving'}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

/**
 * What holds for every form: unsaved work is not left without a question, a double press acts once,
 * and a refused write takes the person to the first field that it names.
 */
export function FormGuards({ children }: { children: ReactNode }): ReactNode {
  const writes = useQueryClient().getMutationCache();
  const router = use(AppRouterContext);
  const guarded = useMemo(() => router && guardRouter(router), [router]);

  useEffect(() => {
    const watch = new AbortController();
    watchPresses(writes, watch.signal);
    watchLeaving(watch.signal);
    return () => watch.abort();
  }, [writes]);

  useEffect(
    () =>
      writes.subscribe((event) => {
        if (event.type !== 'updated' || event.action.type !== 'error') return;
        if (fieldErrorsOf(event.action.error).length === 0) return;
        // The form hears of the error in the same turn, and has drawn it by the next frame.
        notifyManager.schedule(() => requestAnimationFrame(focusFirstError));
      }),
    [writes],
  );

  return (
    <AppRouterContext value={guarded}>
      {children}
      <LeaveDialog />
    </AppRouterContext>
  );
}
