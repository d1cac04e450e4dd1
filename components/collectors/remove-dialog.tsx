'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { COLLECTORS_HREF } from '@/components/links/collectors';
import { toast } from '@/components/ui/toast';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Collector } from '@/domain/brokers/replies';

const STAYS = 'What it has collected stays in Nixie.';
const GIVE_BACK_FIRST = 'To return that to its queue, give it back first.';
const CUT_OFF =
  'Its queues lose their connection: unfinished replays are voided, and bodies stay hidden until each destination has a new address. To stop collecting and still replay, pause it instead.';

interface Props {
  collector: Collector;
  onClose: () => void;
}

export function RemoveDialog({
  collector: { slug, name, kind, removes },
  onClose,
}: Props): ReactNode {
  const router = useRouter();
  const queryClient = useQueryClient();
  const remove = useMutation({
    mutationFn: () => api.delete(`/collectors/${slug}`),
    onSuccess: () => {
      toast.success(`Removed ${name}`);
      router.push(COLLECTORS_HREF);
      // Marked stale only: this page must not ask again for what is gone.
      void queryClient.invalidateQueries({ refetchType: 'none' });
    },
  });
  const { replay, giveBack } = BROKER_KINDS[kind];
  const description = [STAYS, giveBack && removes && GIVE_BACK_FIRST, replay && CUT_OFF]
    .filter(Boolean)
    .join(' ');
  return (
    <ConfirmDialog
      title={`Remove ${name}?`}
      verb="Remove collector"
      write={remove}
      {...{ description, onClose }}
    />
  );
}
