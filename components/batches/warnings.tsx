'use client';

import type { ReactNode } from 'react';
import { useBatchCall } from '@/components/queries/batches';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import type { BatchDetail } from '@/domain/batches/replies';
import { describeSubscriptions } from '@/domain/batches/subscriptions';
import { permitLeavingOut, querySubset, type Subset } from '@/domain/batches/subsets';
import { describeWarning } from '@/domain/batches/warning-text';
import type { WarningKind } from '@/domain/batches/warnings';
import { plural } from '@/domain/common/format';
import { toastFailure } from './decision-dialog';
import { Counted } from './left-out';

interface LineProps {
  batch: BatchDetail;
  count: number;
}

function Items({ batch, count, subset }: LineProps & { subset: Subset }): ReactNode {
  return (
    <strong className="font-semibold">
      <Counted q={querySubset(batch, subset)}>{plural(count, 'item')}</Counted>
    </strong>
  );
}

function Warning({ batch, count, kind }: LineProps & { kind: WarningKind }): ReactNode {
  const { mutateAsync, isPending } = useBatchCall(batch.id);
  const canLeaveOut =
    batch.can.submit.allowed &&
    count < batch.counts.waiting &&
    permitLeavingOut(batch, kind).allowed;
  const id = `warning-${batch.id}-${kind}`;
  return (
    <li className="flex flex-wrap items-start gap-x-4 gap-y-1.5">
      <p id={id} className="min-w-0 flex-1 basis-72">
        <Items {...{ batch, count }} subset={{ of: 'warning', kind }} />{' '}
        {describeWarning({ kind, count })}.
      </p>
      {canLeaveOut && (
        <Button
          size="sm"
          className="sm:-my-0.75"
          aria-describedby={id}
          busy={isPending}
          onClick={() =>
            void mutateAsync({ command: 'changeRate', leaveOut: [kind] }).catch(toastFailure)
          }
        >
          Leave {count === 1 ? 'it' : 'them'} out
        </Button>
      )}
    </li>
  );
}

export function Warnings({ batch }: { batch: BatchDetail }): ReactNode {
  const { warnings, skips = [] } = batch;
  const subscriptions = describeSubscriptions(batch);
  if (warnings.length + skips.length === 0 && !subscriptions) return null;
  return (
    <Callout tone="warning">
      <ul aria-label="Warnings" className="flex flex-col gap-2.5">
        {subscriptions && <li className="wrap-anywhere">{subscriptions}</li>}
        {skips.map(({ reason, count }, index) => (
          <li key={reason}>
            <Items {...{ batch, count }} subset={{ of: 'skipped', position: index + 1 }} /> will be
            skipped. {reason}.
          </li>
        ))}
        {warnings.map((warning) => (
          <Warning key={warning.kind} batch={batch} {...warning} />
        ))}
      </ul>
    </Callout>
  );
}
