import type { ReactNode } from 'react';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Card, Section } from '@/components/ui/section';
import { isPaced } from '@/domain/batches/batch';
import type { BatchDetail } from '@/domain/batches/replies';
import { formatNumber, plural } from '@/domain/common/format';
import { DROP_REASON_TEXT, STAMP_HEADER } from '@/domain/payloads/header';

export function EventTypes({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <ul aria-label="Event types" className="flex flex-wrap gap-1.5">
      {batch.eventTypes.map(({ type, count }) => (
        <li key={type ?? ''} className="rounded-sm bg-hover px-1.5 py-0.5 text-xs wrap-anywhere">
          {type ?? 'No type'} <span className="text-ink-muted">{formatNumber(count)}</span>
        </li>
      ))}
    </ul>
  );
}

function HeaderNote({ name, note }: { name: string; note: string }): ReactNode {
  return (
    <p>
      <code className="mr-1 text-xs">{name}</code> <span className="text-ink-faint">{note}</span>
    </p>
  );
}

function AddedHeaders({ kind, retriesJob }: BatchDetail['target']): ReactNode {
  if (retriesJob) return 'None: the job itself is retried';
  if (kind !== 'http') {
    return (
      <HeaderNote
        name={STAMP_HEADER}
        note="Names the event, so that it is known if it dies again"
      />
    );
  }
  const note = 'and the destination’s own credentials and signature, if it has them';
  return <HeaderNote name="webhook-id, idempotency-key" note={note} />;
}

export function Headers({ batch }: { batch: BatchDetail }): ReactNode {
  if (!isPaced(batch.action) || batch.headers.sampled === 0) return null;
  const { kept, dropped, altered = [], sampled } = batch.headers;
  const isSample = sampled < batch.total - batch.counts.skipped && batch.startedAt === null;
  return (
    <Section
      title="Headers"
      actions={
        isSample && (
          <span className="text-xs text-ink-faint">From the first {plural(sampled, 'item')}</span>
        )
      }
    >
      <Card>
        <DescriptionList>
          <Description term="Kept">
            {kept.length === 0 ? 'None' : <code className="text-xs">{kept.join(', ')}</code>}
          </Description>
          <Description term="Dropped">
            {dropped.length === 0 && 'None'}
            {dropped.map(({ name, reason }) => (
              <HeaderNote key={name} name={name} note={DROP_REASON_TEXT[reason]} />
            ))}
          </Description>
          {altered.length > 0 && (
            <Description term="Altered">
              {altered.map(({ name, note }) => (
                <HeaderNote key={name} name={name} note={note} />
              ))}
            </Description>
          )}
          <Description term="Added">
            {batch.action === 'replay' ? <AddedHeaders {...batch.target} /> : 'None'}
          </Description>
        </DescriptionList>
      </Card>
    </Section>
  );
}
