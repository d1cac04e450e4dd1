import { useMutation } from '@tanstack/react-query';
import { Pencil, Send } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { StartBatchDialog } from '@/components/dead-letter/keys';
import { UndoButton } from '@/components/dead-letter/undo-button';
import { batchHref } from '@/components/links/batches';
import { correctManyHref } from '@/components/links/dead-letters';
import { Button, LinkButton } from '@/components/ui/button';
import { permit } from '@/domain/access/abilities';
import type { BatchDetail } from '@/domain/batches/replies';
import { countInForce } from '@/domain/batches/undone';
import { formatNumber } from '@/domain/common/format';
import { SaveOnGroup } from './saved-correction';

/** What can follow a correct batch that has ended. */
export function NextSteps({ batch }: { batch: BatchDetail }): ReactNode {
  const { id, counts, correction, owner, total } = batch;
  const router = useRouter();
  const permission = permit(useMe(), 'operate', owner);
  const [replaying, setReplaying] = useState(false);
  const undo = useMutation({
    mutationFn: (reason: string) => api.post<BatchDetail>(`/batches/${id}/undo`, { reason }),
    onSuccess: (draft) => router.push(batchHref(draft.id)),
  });
  if (correction?.undoes !== null) return null;

  const groupId = correction.dryRun?.groupId;
  const inForce = countInForce(batch, correction.undoneBy);
  const rest = total - counts.applied;
  return (
    <>
      {rest > 0 && (
        <LinkButton
          icon={Pencil}
          permission={permission}
          href={correctManyHref({ q: `batch:${id} outcome:skipped,failed` })}
        >
          Correct the other {formatNumber(rest)}
        </LinkButton>
      )}
      {inForce > 0 && (
        <>
          {groupId && <SaveOnGroup groupId={groupId} batchId={id} permission={permission} />}
          <UndoButton
            label="Undo"
            description="Items that have been sent or corrected since are left alone. You see a dry run first."
            submitLabel="Preview"
            permission={permission}
            undo={undo}
          />
          <Button
            variant="primary"
            icon={Send}
            permission={permission}
            onClick={() => setReplaying(true)}
          >
            Replay {formatNumber(inForce)} corrected
          </Button>
          <StartBatchDialog
            action="replay"
            selection={{ q: `correction:${id}` }}
            count={inForce}
            open={replaying}
            onOpenChange={setReplaying}
          />
        </>
      )}
    </>
  );
}
