'use client';

import { type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { ReasonForm } from '@/components/forms/reason-form';
import { Dialog } from '@/components/ui/dialog';
import type { DestinationDetail } from '@/domain/setup/destination-replies';

export type Command = 'pause' | 'resume' | 'lower-items';

const WORDS: Record<Command, { title: string; description: string; button: string }> = {
  pause: {
    title: 'Pause sending',
    description:
      'Nothing more is sent until someone resumes it. Failures are still stored, and replays wait without using attempts.',
    button: 'Pause',
  },
  resume: {
    title: 'Resume sending',
    description:
      'Waiting replays go on at their usual pace, with no burst. This also ends any wait that the receiver asked for.',
    button: 'Resume',
  },
  'lower-items': {
    title: 'Lower stored items',
    description:
      'They take the destination’s present sensitivity. Values that are hidden now may become visible and searchable, and new batches may need no approval.',
    button: 'Lower them',
  },
};

interface Props {
  slug: string;
  command: Command;
  onClose: () => void;
}

/** Asks why, for the audit trail, and then gives the command. */
export function ReasonDialog({ slug, command, onClose }: Props): ReactNode {
  const write = useSettingsWrite('destinations', (body: object) =>
    api.post<DestinationDetail>(`/destinations/${slug}/${command}`, body),
  );
  const { title, description, button } = WORDS[command];
  const lowers = command === 'lower-items';
  return (
    <Dialog open onOpenChange={onClose} title={title} description={description}>
      <ReasonForm
        optional={!lowers}
        danger={lowers}
        submitLabel={button}
        busy={write.isPending}
        error={write.error}
        onSubmit={(reason) => write.mutate({ reason: reason || undefined }, { onSuccess: onClose })}
      />
    </Dialog>
  );
}
