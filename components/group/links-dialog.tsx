import { type ReactNode } from 'react';
import { useEdits } from '@/components/api/use-edits';
import { DialogForm } from '@/components/forms/dialog-form';
import { useGroupChange } from '@/components/queries/group';
import { Dialog } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { changedFrom, expecting } from '@/domain/common/expected';
import type { Group } from '@/domain/triage/group-replies';

export const LINKS = [
  { field: 'ticketUrl', label: 'Ticket' },
  { field: 'runbookUrl', label: 'Runbook' },
] as const;

export function LinksDialog({ group, onClose }: { group: Group; onClose: () => void }): ReactNode {
  const edits = useEdits({ ticketUrl: group.ticketUrl, runbookUrl: group.runbookUrl });
  const { values, set } = edits;
  const save = useGroupChange(group.id);
  const submit = (): void =>
    save.mutate(expecting(group, changedFrom(group, values)), { onSuccess: onClose });

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title="Links"
      description="They stay on the group for the next time that it fails."
    >
      <DialogForm submitLabel="Save links" write={save} edits={edits} onSubmit={submit}>
        {LINKS.map(({ field, label }) => (
          <Field key={field} label={label} name={field} error={save.error} optional>
            <Input
              inputMode="url"
              placeholder="https://…"
              autoComplete="off"
              value={values[field] ?? ''}
              onChange={({ target }) => set({ [field]: target.value || null })}
            />
          </Field>
        ))}
      </DialogForm>
    </Dialog>
  );
}
