import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { FormError, onSubmitFields, type ReadField } from '@/components/forms/form';
import { TeamScopeField } from '@/components/forms/team-scope-field';
import { Button } from '@/components/ui/button';
import { DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { changedFrom, expecting } from '@/domain/common/expected';
import type { TraceLink } from '@/domain/setup/replies';

interface Props {
  link?: TraceLink;
  onSaved: () => void;
}

export function TraceLinkForm({ link, onSaved }: Props): ReactNode {
  const queries = useQueryClient();
  const save = useMutation({
    mutationFn: (field: ReadField) => {
      const settings = { name: field('name'), url: field('url'), team: field('team') || null };
      return link
        ? api.patch<TraceLink>(
            `/trace-links/${link.slug}`,
            expecting(link, changedFrom(link, settings)),
          )
        : api.post<TraceLink>('/trace-links', { ...settings, slug: field('slug').trim() });
    },
    onSuccess: async ({ name }) => {
      await queries.invalidateQueries();
      toast.success(`Saved ${name}`);
      onSaved();
    },
  });
  const { error } = save;
  return (
    <form className="flex flex-col gap-4" onSubmit={onSubmitFields(save.mutate)}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Text of the link" name="name" error={error}>
          <Input
            required
            autoComplete="off"
            defaultValue={link?.name}
            placeholder="Trace in Jaeger"
          />
        </Field>
        {!link && (
          <Field label="Slug" name="slug" error={error}>
            <Input required autoComplete="off" spellCheck={false} placeholder="jaeger" />
          </Field>
        )}
      </div>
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
          defaultValue={link?.url}
          placeholder="https://jaeger.example.com/trace/{traceId}"
        />
      </Field>
      <TeamScopeField stored={link?.team} error={error} help="Whose dead letters get the link." />
      <FormError error={error} shown={['slug', 'name', 'url', 'team']} />
      <DialogFooter>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {link ? 'Save' : 'Add link'}
        </Button>
      </DialogFooter>
    </form>
  );
}
