'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Lock, Waypoints } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { describeScope } from '@/components/forms/team-scope-field';
import { ListScreen } from '@/components/settings/list-screen';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/states';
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
    <ConfirmDialog
      title={`Remove ${link.name}?`}
      description="Dead letters keep their ids, and lose only this link."
      verb="Remove"
      write={remove}
      onClose={onClose}
    />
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
            · {slug} · {describeScope(team)}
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

export function TraceLinksScreen(): ReactNode {
  return (
    <ListScreen
      wide
      title="Trace links"
      description="Each turns a dead letter’s traceparent or correlation id into a link on its page."
      addLabel="Add a link"
      permission={permitAdding(useMe())}
      query={useWholeList<TraceLink>(['trace-links'], '/trace-links')}
      keyOf={({ slug }) => slug}
      locked={
        <EmptyState icon={Lock} title="Admins look after trace links">
          Ask one to link your team’s dead letters to their traces or logs.
        </EmptyState>
      }
      empty={
        <EmptyState icon={Waypoints} title="No links yet">
          Add one to go from a dead letter to its trace or its logs.
        </EmptyState>
      }
      list={(links, edit) => (
        <ul className="divide-y">
          {links.map((link) => (
            <Row key={link.slug} link={link} onEdit={() => edit(link)} />
          ))}
        </ul>
      )}
      form={(link, close) => <TraceLinkForm link={link} onSaved={close} />}
    />
  );
}
