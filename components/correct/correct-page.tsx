'use client';

import { useQuery } from '@tanstack/react-query';
import { Lock, Send } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isRefusal } from '@/components/api/client';
import { StartBatchDialog } from '@/components/batches/start-batch-dialog';
import { LIST_CRUMB } from '@/components/dead-letter/detail-page';
import { Changes } from '@/components/dead-letter/revision-diff';
import { deadLetterHref } from '@/components/links/dead-letters';
import { EDITABLE_BYTES, fetchBody, useDeadLetter } from '@/components/queries/dead-letter';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { ExactText } from '@/components/ui/exact-text';
import { PageBody, PageHeader } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { CorrectionForm } from './correction-form';
import type { Source } from './draft';

function Saved({ item, revision }: { item: DeadLetterDetail; revision: number }): ReactNode {
  const [replaying, setReplaying] = useState(false);
  const actions = (
    <>
      <LinkButton href={deadLetterHref(item.id)}>Back to the dead letter</LinkButton>
      <Button
        autoFocus
        variant="primary"
        icon={Send}
        permission={item.can.replay}
        onClick={() => setReplaying(true)}
      >
        Replay
      </Button>
    </>
  );
  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-3">
      <Callout tone="success" title={`Revision ${revision} is saved`} action={actions}>
        Nothing has been sent. A replay sends the latest revision.
      </Callout>
      <Changes item={item} from={revision - 1} to={revision} />
      <StartBatchDialog
        action="replay"
        selection={{ ids: [item.id] }}
        open={replaying}
        onOpenChange={setReplaying}
      />
    </div>
  );
}

function Correction({ item }: { item: DeadLetterDetail }): ReactNode {
  const { id, revision, headers, payload } = item;
  const [saved, setSaved] = useState<DeadLetterDetail>();
  const query = useQuery({
    queryKey: ['correction', id, revision, payload.access, headers],
    queryFn: async (): Promise<Source> => {
      const body = await fetchBody(id, { revision }, EDITABLE_BYTES);
      return {
        revision,
        body,
        headers: headers ?? [],
        hidden: payload.access === 'masked' || body.masked,
      };
    },
    staleTime: Infinity,
    gcTime: 0,
    refetchInterval: ({ state }) => state.status === 'error' && !item.bodyGone && 5000,
  });
  // The form holds the edit, so it stays while a newer revision loads, or fails to.
  const [source, setSource] = useState<Source>();
  if (query.data && query.data !== source) setSource(query.data);
  if (source && isRefusal(query.error)) setSource(undefined);

  if (saved)
    return <Saved item={item.revision < saved.revision ? saved : item} revision={saved.revision} />;
  return (
    <Loaded query={{ ...query, data: source }} rows={10}>
      {(latest) => <CorrectionForm item={item} latest={latest} onSaved={setSaved} />}
    </Loaded>
  );
}

export function CorrectPage({ id }: { id: string }): ReactNode {
  const query = useDeadLetter(id);
  const reference = query.data && (
    <code className="text-xs wrap-anywhere">
      <ExactText>{query.data.event.source}</ExactText>/<ExactText>{query.data.event.id}</ExactText>
    </code>
  );
  return (
    <>
      <PageHeader
        crumbs={[LIST_CRUMB, { href: deadLetterHref(id), label: id }]}
        title="Correct"
        meta={reference}
      />
      <PageBody>
        <Loaded query={query} rows={10}>
          {(item) =>
            item.payload.access === 'denied' ? (
              <EmptyState icon={Lock} title="You cannot correct this">
                It needs the operator role in team {item.owner}.
              </EmptyState>
            ) : (
              <Correction item={item} />
            )
          }
        </Loaded>
      </PageBody>
    </>
  );
}
