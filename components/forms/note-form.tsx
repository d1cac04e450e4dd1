import type { UseMutationResult } from '@tanstack/react-query';
import { useSyncExternalStore, type FormEvent, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { fieldError } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Textarea } from '@/components/ui/input';
import type { Permission } from '@/domain/access/replies';
import { submitOnModifiedEnter } from './reason-form';

const DRAFT_CHANGED = 'note-draft';

function watchDrafts(onChange: () => void): () => void {
  window.addEventListener(DRAFT_CHANGED, onChange);
  return () => window.removeEventListener(DRAFT_CHANGED, onChange);
}

/** People look at other items while they write, so the tab keeps a half-written note for them. */
function useDraft(subject: string): [string, (text: string) => void] {
  const key = `nixie.note.${useMe().id}.${subject}`;
  const draft = useSyncExternalStore(
    watchDrafts,
    () => sessionStorage.getItem(key) ?? '',
    () => '',
  );
  function keep(text: string): void {
    if (text === '') sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, text);
    window.dispatchEvent(new Event(DRAFT_CHANGED));
  }
  return [draft, keep];
}

interface NoteFormProps {
  /** What the note is about, such as `group 12`. */
  subject: string;
  permission: Permission;
  write: UseMutationResult<unknown, Error, string>;
}

export function NoteForm({ subject, permission, write }: NoteFormProps): ReactNode {
  const [text, setText] = useDraft(subject);
  const mistake = fieldError(write.error, 'text');

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (write.isPending) return;
    // Unlike a callback, this also clears the draft of a page that has been left meanwhile.
    write.mutateAsync(text).then(
      () => setText(''),
      () => undefined, // The form shows the error.
    );
  }

  return (
    <form onSubmit={submit} className="mt-1 flex flex-col gap-2">
      <Textarea
        aria-label="Note"
        aria-invalid={mistake ? true : undefined}
        rows={2}
        placeholder={permission.allowed ? 'What should the next person know?' : permission.reason}
        disabled={!permission.allowed}
        readOnly={write.isPending}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={submitOnModifiedEnter}
      />
      <FieldMessage message={mistake} className="" />
      <ErrorCallout error={write.error} />
      <div className="flex items-center justify-between gap-3">
        <p className="text-xs text-ink-faint">Kept for good, and read by every role.</p>
        <Button type="submit" size="sm" permission={permission} busy={write.isPending}>
          Add note
        </Button>
      </div>
    </form>
  );
}
