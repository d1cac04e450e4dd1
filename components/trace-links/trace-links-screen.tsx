'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Lock, Plus, Waypoints } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { usePaged } from '@/components/api/use-paged';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card, Section } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { permitAdding } from '@/domain/setup/destination';
import type { TraceLink } from '@/domain/setup/replies';
import { TraceLinkForm } from './trace-link-form';

function RemoveDialog({ link, onClose }: { link: TraceLink; onClose: () => void }): ReactNode {
  const queries = useQueryClient();
  const remove = useMutation({
    mutationFn: () => api.delete(`/trace-links/${link.slug}`),
    onSuccess: () => queries.invalidateQueries(),
  });
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Remove ${link.name}?`}
      description="Dead letters keep their ids, and lose only this link."
    >
      <ErrorCallout error={remove.error} />
      <DialogFooter>
        <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate()}>
          Remove
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

function Row({ link, onEdit }: { link: TraceLink; onEdit: () => void }): ReactNode {
  const { slug, name, url, team } = link;
  const [removing, setRemoving] = useState(false);
  return (
    <li className="flex flex-wrap items-start gap-x-3 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-60 wrap-anywhere">
        <p>
          <span className="font-medium">{name}</span>
          <span className="text-ink-faint">
            {' '}
            · {slug} · {team === null ? 'All teams' : `Team ${team}`}
          </span>
        </p>
        <code className="text-xs text-ink-muted">{url}</code>
      </div>
      <div className="flex gap-1.5">
        <Button size="sm" onClick={onEdit}>
          Edit<span className="sr-only"> {name}</span>
        </Button>
        <Button size="sm" onClick={() => setRemoving(true)}>
          Remove<span className="sr-only"> {name}</span>
        </Button>
      </div>
      {removing && <RemoveDialog link={link} onClose={() => setRemoving(false)} />}
    </li>
  );
}

function Links({ onEdit }: { onEdit: (link: TraceLink) => void }): ReactNode {
  const query = usePaged<TraceLink>(['trace-links'], '/trace-links');
  return (
    <Section
      title="Links"
      description="Each turns a dead letter’s traceparent or correlation id into a link on its page."
    >
      <Card flush>
        <Loaded query={query} rows={3}>
          {(links) =>
            links.length === 0 ? (
              <EmptyState icon={Waypoints} title="No links yet">
                Add one to go from a dead letter to its trace or its logs.
              </EmptyState>
            ) : (
              <ul className="divide-y">
                {links.map((link) => (
                  <Row key={link.slug} link={link} onEdit={() => onEdit(link)} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}

export function TraceLinksScreen(): ReactNode {
  const permission = permitAdding(useMe());
  const [editing, setEditing] = useState<{ link?: TraceLink } | null>(null);
  return (
    <>
      <PageHeader
        title="Trace links"
        actions={
          <Button
            variant="primary"
            icon={Plus}
            permission={permission}
            onClick={() => setEditing({})}
          >
            Add a link
          </Button>
        }
      />
      <PageBody>
        {permission.allowed ? (
          <Links onEdit={(link) => setEditing({ link })} />
        ) : (
          <EmptyState icon={Lock} title="Admins look after trace links">
            Ask one to link your team’s dead letters to their traces or logs.
          </EmptyState>
        )}
      </PageBody>
      <Dialog
        wide
        open={editing !== null}
        onOpenChange={() => setEditing(null)}
        title={editing?.link ? `Edit ${editing.link.slug}` : 'Add a link'}
      >
        <TraceLinkForm link={editing?.link} onSaved={() => setEditing(null)} />
      </Dialog>
    </>
  );
}
