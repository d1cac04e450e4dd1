'use client';

import type { ReactNode } from 'react';
import { useBatch, useBatchCall, type BatchCall } from '@/components/queries/batches';
import { tellSince } from '@/domain/batches/history';
import type { BatchDetail } from '@/domain/batches/replies';
import { DecisionDialog, type DecisionText } from './decision-dialog';

interface CommandDialogProps extends DecisionText {
  /** The batch as it was when the dialog opened. */
  seen: BatchDetail;
  call: BatchCall;
}

/** Confirms one decision about a batch. */
export function CommandDialog({ seen, call, ...text }: CommandDialogProps): ReactNode {
  const batch = useBatch(seen.id).data ?? seen;
  const write = useBatchCall(seen.id);
  return (
    <DecisionDialog
      {...text}
      write={write}
      news={tellSince(seen, batch)}
      permission={batch.can[call.command]}
      send={(reason) => write.mutateAsync({ ...call, reason })}
    />
  );
}
