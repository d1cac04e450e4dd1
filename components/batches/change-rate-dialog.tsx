'use client';

import { useState, type FormEvent, type ReactNode } from 'react';
import { useBatch, useBatchCall } from '@/components/queries/batches';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { tellSince } from '@/domain/batches/history';
import { isFaster, lowestRate } from '@/domain/batches/pace';
import { formatRate } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { Meanwhile, unexplained } from './decision-dialog';
import { useCloseDialog } from './dialog-host';
import { RateField, readRate, toPaceText } from './pace-fields';

export function ChangeRateDialog({ seen }: { seen: BatchDetail }): ReactNode {
  const batch = useBatch(seen.id).data ?? seen;
  const onClose = useCloseDialog();
  const [text, setText] = useState(toPaceText(batch.pace).rate);
  const write = useBatchCall(batch.id);
  const { mutate, isPending } = write;
  const permission = batch.can.changeRate;
  const standing = { news: tellSince(seen, batch), permission, write };
  const rate = readRate(text);
  const cap = batch.target.maxRatePerSecond;
  const approved = formatRate(batch.plannedRatePerSecond);
  const isBound = batch.approval.required > 0;
  const voids =
    isBound && rate !== undefined && isFaster(lowestRate(rate, cap), batch.plannedRatePerSecond);

  function change(): void {
    if (rate === undefined || isPending || !permission.allowed) return;
    mutate({ command: 'changeRate', pace: { ratePerSecond: rate } }, { onSuccess: onClose });
  }

  /** Enter, typed straight after the number, must not void a batch before the warning is read. */
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!voids) change();
  }

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title="Change the rate"
      description={
        isBound
          ? `The plan for approval has a top rate of ${approved}.`
          : 'It takes effect at once.'
      }
    >
      <Meanwhile {...standing} />
      <form onSubmit={submit}>
        <RateField
          error={write.error}
          value={text}
          cap={batch.action === 'replay' ? cap : undefined}
          onChange={setText}
        />
        <div aria-live="polite">
          {voids && (
            <Callout
              tone="warning"
              title={`Going above ${approved} voids the approval`}
              className="mt-3"
            >
              The batch ends, and its unsent items reopen. They will need a new request.
            </Callout>
          )}
        </div>
        <ErrorCallout error={unexplained(standing)} className="mt-3" />
        <DialogFooter>
          <Button
            onClick={change}
            variant={voids ? 'danger' : 'primary'}
            busy={isPending}
            permission={permission}
          >
            {voids ? 'Void the batch' : 'Change rate'}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
