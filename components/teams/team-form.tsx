'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useEdits } from '@/components/api/use-edits';
import { DialogForm } from '@/components/forms/dialog-form';
import { Fold } from '@/components/forms/fold';
import { SlugField, suggestSlug } from '@/components/forms/slug-field';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import type { Team } from '@/domain/access/replies';
import { expecting } from '@/domain/common/expected';

/** Renames a team, or adds one when it is given none. */
export function TeamForm({ team, onDone }: { team?: Team; onDone: () => void }): ReactNode {
  const queries = useQueryClient();
  const edits = useEdits({ name: team?.name ?? '' });
  const { name } = edits.values;
  const [typedSlug, setTypedSlug] = useState<string | null>(null);
  const slug = typedSlug ?? suggestSlug(name);
  const save = useMutation({
    mutationFn: () =>
      team
        ? api.patch<Team>(`/teams/${team.slug}`, expecting(team, { name }))
        : api.post<Team>('/teams', { slug, name }),
    onSuccess: async (saved) => {
      await queries.invalidateQueries({ queryKey: ['teams'] });
      toast.success(`${team ? 'Saved' : 'Added'} ${saved.name}`);
      onDone();
    },
  });

  return (
    <DialogForm
      submitLabel={team ? 'Save' : 'Add team'}
      write={save}
      edits={edits}
      onSubmit={() => save.mutate()}
    >
      <Field label="Name" name="name" error={save.error}>
        <Input
          autoComplete="off"
          required
          value={name}
          onChange={(event) => edits.set({ name: event.target.value })}
        />
      </Field>
      {!team && (
        <Fold title="Slug" summary={slug || 'Made from the name'}>
          <SlugField
            value={slug}
            onChange={setTypedSlug}
            error={save.error}
            help="Names the team in searches and in the API."
          />
        </Fold>
      )}
    </DialogForm>
  );
}
