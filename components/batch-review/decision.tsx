'use client';

import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { CommandDialog } from '@/components/batches/command-dialog';
import { DialogButton } from '@/components/batches/dialog-host';
import { ACTION_TEXT } from '@/components/batches/words';
import { useNow, useZone } from '@/components/ui/clock';
import { nameAction } from '@/domain/batches/batch';
import type { BatchDetail } from '@/domain/batches/replies';
import { sayWhere } from '@/domain/batches/rules';
import { formatInstant, plural, type Zone } from '@/domain/common/format';
import { listChangeWarnings } from '@/domain/corrections/change-summary';
import { sayWorth } from '@/domain/destinations/impact-words';

function describeEffect(batch: BatchDetail, zone: Zone, now: number): string {
  const { action, approval, counts, impact, pace } = batch;
  if (approval.given.length + 1 < approval.required) {
    return 'Nothing happens until another owner has approved it too.';
  }
  const startAt = action === 'replay' ? pace.startAt : null;
  const start = startAt && Date.parse(startAt) > now ? `at ${formatInstant(startAt, zone)}` : 'now';
  return `${plural(counts.waiting, 'item')}${sayWorth(impact)} will be ${ACTION_TEXT[action].done} ${sayWhere(batch)}, starting ${start}.`;
}

/** Approves the plan that is on the screen, by its hash, or rejects it with a reason. */
export function Decision({ batch, isAlone }: { batch: BatchDetail; isAlone?: boolean }): ReactNode {
  const zone = useZone();
  const now = useNow();
  const { id, action, counts, can, planHash, changes } = batch;
  return (
    <div className="grid grid-cols-2 gap-2 sm:flex">
      <DialogButton
        size="lg"
        permission={can.reject}
        dialog={
          <CommandDialog
            seen={batch}
            call={{ command: 'reject' }}
            title={`Reject batch ${id}?`}
            description={`It would ${nameAction(action)} ${plural(counts.waiting, 'item')} ${sayWhere(batch)}. Its items reopen unchanged, and ${batch.requestedBy.name} sees your reason.`}
            doneText={`You rejected batch ${id}.`}
            submitLabel="Reject"
            danger
          />
        }
      >
        Reject
      </DialogButton>
      <DialogButton
        shortcut={isAlone ? 'mod+Enter' : undefined}
        size="lg"
        variant="primary"
        icon={Check}
        permission={can.approve}
        dialog={
          <CommandDialog
            seen={batch}
            call={{ command: 'approve', planHash }}
            title={`Approve batch ${id}?`}
            description={[
              describeEffect(batch, zone, now),
              ...(changes ? listChangeWarnings(changes) : []),
            ].join(' ')}
            doneText={`You approved batch ${id}.`}
            submitLabel="Approve"
            optional
          />
        }
      >
        Approve
      </DialogButton>
    </div>
  );
}
