'use client';

import { Check } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { CommandDialog } from '@/components/batches/command-dialog';
import { KeyButton } from '@/components/batches/key-button';
import { ACTION_TEXT } from '@/components/batches/words';
import { Button } from '@/components/ui/button';
import { useZone } from '@/components/ui/clock';
import type { BatchDetail } from '@/domain/batches/replies';
import { sayWhere } from '@/domain/batches/rules';
import { formatInstant, plural, type Zone } from '@/domain/common/format';
import { listChangeWarnings } from '@/domain/corrections/change-summary';
import { sayWorth } from '@/domain/destinations/impact';

function describeEffect(batch: BatchDetail, zone: Zone): string {
  const { action, approval, counts, impact, pace } = batch;
  if (approval.given.length + 1 < approval.required) {
    return 'Nothing happens until another owner has approved it too.';
  }
  const startAt = action === 'replay' ? pace.startAt : null;
  const start =
    startAt && Date.parse(startAt) > Date.now() ? `at ${formatInstant(startAt, zone)}` : 'now';
  return `${plural(counts.waiting, 'item')}${sayWorth(impact)} will be ${ACTION_TEXT[action].done} ${sayWhere(batch)}, starting ${start}.`;
}

/** Approves the plan that is on the screen, by its hash, or rejects it with a reason. */
export function Decision({ batch, isAlone }: { batch: BatchDetail; isAlone?: boolean }): ReactNode {
  const [seen, setSeen] = useState<BatchDetail | null>(null);
  const [rejecting, setRejecting] = useState(false);
  const zone = useZone();
  const { id, can } = batch;
  return (
    <div className="grid grid-cols-2 gap-2 sm:flex">
      <Button size="lg" permission={can.reject} onClick={() => setRejecting(true)}>
        Reject
      </Button>
      <KeyButton
        shortcut={isAlone ? 'mod+Enter' : undefined}
        size="lg"
        variant="primary"
        icon={Check}
        permission={can.approve}
        onClick={() => setSeen(batch)}
      >
        Approve
      </KeyButton>
      {seen && (
        <CommandDialog
          batchId={id}
          call={{ command: 'approve', planHash: seen.planHash }}
          title={`Approve batch ${id}?`}
          description={[
            describeEffect(seen, zone),
            ...(seen.changes ? listChangeWarnings(seen.changes) : []),
          ].join(' ')}
          doneText={`You approved batch ${id}.`}
          submitLabel="Approve"
          optional
          onClose={() => setSeen(null)}
        />
      )}
      {rejecting && (
        <CommandDialog
          batchId={id}
          call={{ command: 'reject' }}
          title={`Reject batch ${id}?`}
          description={`Its items reopen unchanged, and ${batch.requestedBy.name} sees your reason.`}
          doneText={`You rejected batch ${id}.`}
          submitLabel="Reject"
          danger
          onClose={() => setRejecting(false)}
        />
      )}
    </div>
  );
}
