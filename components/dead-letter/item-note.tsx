import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { NoteForm } from '@/components/forms/note-form';
import { detailKey } from '@/components/queries/dead-letter';
import { permit } from '@/domain/access/abilities';
import type { DeadLetter } from '@/domain/events/replies';

export function ItemNote({ item: { id, owner } }: { item: DeadLetter }): ReactNode {
  const queryClient = useQueryClient();
  const write = useMutation({
    mutationFn: (text: string) => api.post(`/dead-letters/${id}/notes`, { text }),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: detailKey(id) }),
  });
  return (
    <NoteForm
      subject={`dead letter ${id}`}
      permission={permit(useMe(), 'operate', owner)}
      write={write}
    />
  );
}
