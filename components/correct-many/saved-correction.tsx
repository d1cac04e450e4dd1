'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { BookmarkPlus, FlaskConical } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { batchHref } from '@/components/links/batches';
import { savedPath, useSavedCorrection } from '@/components/queries/correct-many';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import { refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import type { SavedCorrection as Saved } from '@/domain/batches/correction-replies';
import type { BatchDetail } from '@/domain/batches/replies';
import { formatNumber } from '@/domain/common/format';
import { StepList } from './step-list';
import { UndoneNotice } from './undone-notice';

function Offer({ groupId, saved }: { groupId: string; saved: Saved }): ReactNode {
  const { batchId, steps, undoneBy, reason, savedBy, savedAt, stragglers, unfit, can } = saved;
  const { count, capped, q } = stragglers;
  const router = useRouter();
  const queryClient = useQueryClient();
  const draft = useMutation({
    mutationFn: () =>
      api.post<BatchDetail>('/batches', { action: 'correct', reason, q, patchFrom: batchId }),
    onSuccess: ({ id }) => router.push(batchHref(id)),
  });
  const remove = useMutation({
    mutationFn: () => api.delete(savedPath(groupId)),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['saved-correction', groupId] }),
  });
  return (
    <Section title="Saved correction">
      <Card className="flex flex-col gap-3">
        <StepList steps={steps} />
        <UndoneNotice title="This correction has been undone before" by={undoneBy} />
        {unfit.count > 0 && (
          <Callout tone="warning">
            These steps could not correct {formatNumber(unfit.count, unfit.capped)} open{' '}
            {unfit.count === 1 ? 'item, which needs' : 'items, which need'} another correction.
          </Callout>
        )}
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
          <p className="min-w-0 flex-1 basis-56 wrap-anywhere text-ink-faint">
            “{reason}” From{' '}
            <Link href={batchHref(batchId)} className="link">
              batch {batchId}
            </Link>
            , saved by {savedBy.name} <Time at={savedAt} />.
          </p>
          <div className="flex flex-wrap gap-1.5">
            <Button
              variant="ghost"
              permission={can.remove}
              busy={remove.isPending}
              onClick={() => remove.mutate()}
            >
              Remove
            </Button>
            {count > 0 && (
              <Button
                icon={FlaskConical}
                permission={can.apply}
                busy={draft.isPending || draft.isSuccess}
                onClick={() => draft.mutate()}
              >
                Dry run on {formatNumber(count, capped)} {count === 1 ? 'straggler' : 'stragglers'}
              </Button>
            )}
          </div>
        </div>
        <ErrorCallout error={draft.error ?? remove.error} />
      </Card>
    </Section>
  );
}

/** The steps kept on a group, offered for the items that have not had them. Nothing when there are none. */
export function SavedCorrection({ groupId }: { groupId: string }): ReactNode {
  const { data, error } = useSavedCorrection(groupId);
  if (data?.correction) return <Offer groupId={groupId} saved={data.correction} />;
  return (
    error && <p className="text-warning">Could not check for a saved correction: {error.message}</p>
  );
}

interface SaveProps {
  groupId: string;
  batchId: string;
  permission: Permission;
}

export function SaveOnGroup({ groupId, batchId, permission }: SaveProps): ReactNode {
  const queryClient = useQueryClient();
  const saved = useSavedCorrection(groupId).data?.correction;
  const save = useMutation({
    mutationFn: () => api.put(savedPath(groupId), { batchId }),
    onSuccess: (reply) => queryClient.setQueryData(['saved-correction', groupId], reply),
    onError: ({ message }) => toast.error(message),
  });
  const isSaved = saved?.batchId === batchId;
  const offer = saved ? 'Replace the group’s saved steps' : 'Save on the group';
  return (
    <Button
      icon={BookmarkPlus}
      permission={isSaved ? refused('They are offered for the group’s stragglers.') : permission}
      busy={save.isPending}
      onClick={() => save.mutate()}
    >
      {isSaved ? 'Saved on the group' : offer}
    </Button>
  );
}
