'use client';

import { Ban, Gauge, Pause, Play, Repeat } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { ChangeRateDialog } from '@/components/batches/change-rate-dialog';
import { CommandDialog } from '@/components/batches/command-dialog';
import { toastFailure } from '@/components/batches/decision-dialog';
import { DialogButton } from '@/components/batches/dialog-host';
import { KeyButton } from '@/components/batches/key-button';
import { StartBatchDialog } from '@/components/dead-letter/keys';
import { ACTION_TEXT, OUTCOME_WORDS } from '@/components/batches/words';
import { NextSteps } from '@/components/correct-many/next-steps';
import { batchItemsQuery } from '@/components/links/batches';
import { newRuleHref } from '@/components/links/rules';
import { useBatch, useBatchCall } from '@/components/queries/batches';
import { Button, LinkButton } from '@/components/ui/button';
import { permit } from '@/domain/access/abilities';
import { isPaced, LIVE_STATUSES, type BatchAction, type ItemOutcome } from '@/domain/batches/batch';
import type { BatchDetail } from '@/domain/batches/replies';
import { formatNumber, plural } from '@/domain/common/format';

/** These need no dialog: a pause must be one click away, and a preview has changed nothing. */
function QuickButton({
  batch,
  command,
}: {
  batch: BatchDetail;
  command: 'pause' | 'resume' | 'cancel';
}): ReactNode {
  const { mutateAsync, isPending } = useBatchCall(batch.id);
  const looks = {
    pause: { icon: Pause, children: 'Pause', shortcut: 'mod+.' },
    resume: { icon: Play, children: 'Resume', variant: 'primary', shortcut: 'mod+Enter' },
    cancel: { children: 'Drop this preview', variant: 'ghost' },
  } as const;
  return (
    <KeyButton
      {...looks[command]}
      permission={batch.can[command]}
      busy={isPending}
      onClick={() => void mutateAsync({ command }).catch(toastFailure)}
    />
  );
}

function CancelDialog({ seen }: { seen: BatchDetail }): ReactNode {
  const { id, counts } = useBatch(seen.id).data ?? seen;
  return (
    <CommandDialog
      seen={seen}
      call={{ command: 'cancel' }}
      title={`Cancel batch ${id}?`}
      description={`${counts.waiting > 0 ? `This frees the ${plural(counts.waiting, 'item')} still waiting. ` : ''}What has been sent stays sent, and a cancelled batch cannot be resumed.`}
      doneText={`Batch ${id} was cancelled.`}
      submitLabel="Cancel batch"
      closeLabel="Keep it"
      optional
      danger
    />
  );
}

function LiveControls({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <>
      <DialogButton icon={Ban} permission={batch.can.cancel} dialog={<CancelDialog seen={batch} />}>
        Cancel batch
      </DialogButton>
      {isPaced(batch.action) && batch.status !== 'holding' && (
        <DialogButton
          icon={Gauge}
          permission={batch.can.changeRate}
          dialog={<ChangeRateDialog seen={batch} />}
        >
          Change rate
        </DialogButton>
      )}
      {(batch.status === 'running' || batch.status === 'paused') && (
        <QuickButton batch={batch} command={batch.status === 'paused' ? 'resume' : 'pause'} />
      )}
    </>
  );
}

interface FollowUpProps {
  batch: BatchDetail;
  action: BatchAction;
  outcome: ItemOutcome;
}

/** Starts a new batch from this one's items with one outcome. */
function FollowUp({ batch, action, outcome }: FollowUpProps): ReactNode {
  const me = useMe();
  const [open, setOpen] = useState(false);
  const count = batch.counts[outcome];
  const { verb, icon } = ACTION_TEXT[action];
  if (count === 0) return null;
  return (
    <>
      <Button
        icon={icon}
        permission={permit(me, 'operate', batch.owner)}
        onClick={() => setOpen(true)}
      >
        {verb} {outcome === 'applied' ? plural(count, 'item') : `${formatNumber(count)} ${outcome}`}
      </Button>
      <StartBatchDialog
        {...{ action, count, open }}
        selection={{ q: batchItemsQuery(batch.id, outcome) }}
        named={`${OUTCOME_WORDS[outcome].label} in batch ${batch.id}, at ${batch.destination}`}
        onOpenChange={setOpen}
      />
    </>
  );
}

/** Offers a rule, after a person's replay in which most items got through. */
function NextTime({ batch }: { batch: BatchDetail }): ReactNode {
  const permission = permit(useMe(), 'operate', batch.owner);
  const { accepted, confirmed, failed, unknown } = batch.counts;
  const isOwnReplay = batch.status === 'finished' && !batch.rule && !batch.sendsAgain;
  if (!isOwnReplay || accepted + confirmed <= failed + unknown) return null;
  return (
    <LinkButton icon={Repeat} href={newRuleHref(batch.id)} permission={permission}>
      Do this next time
    </LinkButton>
  );
}

/** What can be done with a batch as it stands. */
export function Controls({ batch }: { batch: BatchDetail }): ReactNode {
  if (batch.status === 'stopping') return null;
  if (batch.status === 'draft' || batch.status === 'preparing')
    return <QuickButton batch={batch} command="cancel" />;
  if (LIVE_STATUSES.includes(batch.status)) return <LiveControls batch={batch} />;
  if (batch.submittedAt === null || batch.status === 'rejected') return null;
  if (batch.action === 'correct') return <NextSteps batch={batch} />;
  return (
    <>
      <NextTime batch={batch} />
      <FollowUp batch={batch} action={batch.action} outcome="skipped" />
      <FollowUp
        batch={batch}
        action={batch.action === 'give_back' ? 'give_back' : 'replay'}
        outcome="failed"
      />
      {batch.action === 'move' && <FollowUp batch={batch} action="replay" outcome="applied" />}
      {batch.action === 'discard' && <FollowUp batch={batch} action="restore" outcome="applied" />}
    </>
  );
}
