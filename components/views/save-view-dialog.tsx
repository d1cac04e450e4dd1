import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type FormEvent, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useTeams } from '@/components/queries/teams';
import { VIEWS_KEY } from '@/components/queries/views';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import { can } from '@/domain/access/abilities';
import type { SavedView } from '@/domain/queries/replies';

export function SaveViewDialog({ q, onClose }: { q: string; onClose: () => void }): ReactNode {
  const me = useMe();
  const queryClient = useQueryClient();
  const teams = useTeams();
  const [view, setView] = useState({ name: '', q, team: '' });
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => api.post<SavedView>('/views', { ...view, team: view.team || null }),
    onSuccess: async ({ name }) => {
      await queryClient.invalidateQueries({ queryKey: VIEWS_KEY });
      toast.success(`Saved the view “${name}”`);
      onClose();
    },
  });

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!isPending) mutate();
  }

  return (
    <Dialog open onOpenChange={onClose} title="Save this view">
      <form onSubmit={submit} className="flex flex-col gap-4">
        <Field label="Name" name="name" error={error}>
          <Input
            autoComplete="off"
            value={view.name}
            onChange={({ target }) => setView({ ...view, name: target.value })}
          />
        </Field>
        <Field
          label="Query"
          name="q"
          error={error}
          help="A span such as after:24h counts back from each time that the view is opened."
        >
          <Input
            className="font-mono text-xs"
            autoComplete="off"
            spellCheck={false}
            value={view.q}
            onChange={({ target }) => setView({ ...view, q: target.value })}
          />
        </Field>
        <Field
          label="Who sees it"
          name="team"
          error={teams.error ? 'The teams could not be loaded' : error}
        >
          <Select
            value={view.team}
            onChange={({ target }) => setView({ ...view, team: target.value })}
          >
            <option value="">Only me</option>
            {teams.data
              ?.filter(({ slug }) => can(me, 'operate', slug))
              .map(({ slug, name }) => (
                <option key={slug} value={slug}>
                  Team {name}
                </option>
              ))}
          </Select>
        </Field>
        <ErrorCallout error={error} />
        <DialogFooter>
          <Button type="submit" variant="primary" busy={isPending}>
            Save view
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
