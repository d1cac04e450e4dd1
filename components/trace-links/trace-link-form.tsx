import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useEdits } from '@/components/api/use-edits';
import { DialogForm } from '@/components/forms/dialog-form';
import { Fold, summarise } from '@/components/forms/fold';
import { SlugField, suggestSlug } from '@/components/forms/slug-field';
import { describeScope, TeamScopeField, useWidestScope } from '@/components/forms/team-scope-field';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import { changedFrom, expecting } from '@/domain/common/expected';
import type { TraceLink } from '@/domain/setup/replies';

interface Props {
  link?: TraceLink;
  onSaved: () => void;
}

export function TraceLinkForm({ link, onSaved }: Props): ReactNode {
  const queries = useQueryClient();
  const blank = { name: '', url: '', team: useWidestScope() };
  const { name, url, team } = link ?? blank;
  const edits = useEdits({ name, url, team }, { team: describeScope });
  const { values, set } = edits;
  const [typedSlug, setTypedSlug] = useState<string | null>(null);
  const slug = typedSlug ?? suggestSlug(values.name);
  const save = useMutation({
    mutationFn: () =>
      link
        ? api.patch<TraceLink>(
            `/trace-links/${link.slug}`,
            expecting(link, changedFrom(link, values)),
          )
        : api.post<TraceLink>('/trace-links', { ...values, slug: slug.trim() }),
    onSuccess: async (saved) => {
      await queries.invalidateQueries();
      toast.success(`Saved ${saved.name}`);
      onSaved();
    },
  });
  const { error } = save;
  return (
    <DialogForm
      submitLabel={link ? 'Save' : 'Add link'}
      write={save}
      edits={edits}
      onSubmit={() => save.mutate()}
    >
      <Field label="Text of the link" name="name" error={error}>
        <Input
          required
          autoComplete="off"
          placeholder="Trace in Jaeger"
          value={values.name}
          onChange={({ target }) => set({ name: target.value })}
        />
      </Field>
      <Field
        label="URL template"
        name="url"
        error={error}
        help="Use {traceId}, {spanId}, {traceparent} or {correlationId}. An item gets the link if it has each value that the template names."
      >
        <Input
          required
          autoComplete="off"
          spellCheck={false}
          placeholder="https://jaeger.example.com/trace/{traceId}"
          value={values.url}
          onChange={({ target }) => set({ url: target.value })}
        />
      </Field>
      <Fold
        title={link ? 'Team' : 'Team and slug'}
        summary={summarise([describeScope(values.team), !link && slug])}
      >
        <TeamScopeField
          value={values.team}
          onChange={(chosen) => set({ team: chosen })}
          error={error}
          help="Whose dead letters get the link."
        />
        {!link && (
          <SlugField
            value={slug}
            onChange={setTypedSlug}
            error={error}
            help="Names it in the API."
          />
        )}
      </Fold>
    </DialogForm>
  );
}
