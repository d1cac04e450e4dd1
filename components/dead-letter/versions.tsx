import { ChevronRight, Download, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { apiUrl } from '@/components/api/client';
import { bodyPath } from '@/components/queries/dead-letter';
import { Badge } from '@/components/ui/badge';
import { LinkButton } from '@/components/ui/button';
import { ExactText } from '@/components/ui/exact-text';
import { onDemand } from '@/components/ui/on-demand';
import { Card, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { formatBytes } from '@/domain/common/format';
import { describeHeaderValue } from '@/domain/payloads/header-text';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { UndoRevision } from './undo-revision';

const Changes = onDemand(async () => (await import('./revision-diff')).Changes);
const VersionDiff = onDemand(async () => (await import('./revision-diff')).VersionDiff);

type Props = { item: DeadLetterDetail };

const NO_COMPARISON = (
  <p className="text-ink-faint">The bodies to compare were pruned or erased.</p>
);

/** Its children are drawn, and so loaded, only while it is open. */
function Fold({
  title,
  at,
  startOpen = false,
  children,
}: {
  title: ReactNode;
  at: string;
  startOpen?: boolean;
  children: ReactNode;
}): ReactNode {
  const [open, setOpen] = useState(startOpen);
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="group flex w-full items-start gap-2 px-3 py-2 text-left -outline-offset-2 hover:bg-sunken"
      >
        <ChevronRight
          aria-hidden
          className="mt-0.75 size-3.5 shrink-0 text-ink-faint group-aria-expanded:rotate-90"
        />
        <span className="min-w-0 flex-1 wrap-anywhere">{title}</span>
        <Time at={at} className="text-ink-faint" />
      </button>
      {open && <div className="flex flex-col gap-2 px-3 pb-3">{children}</div>}
    </div>
  );
}

export function Headers({
  item: { headers },
}: {
  item: Pick<DeadLetterDetail, 'headers'>;
}): ReactNode {
  if (headers === null) return null;
  return (
    <Section title="Headers">
      {headers.length === 0 ? (
        <p className="text-ink-faint">None were stored.</p>
      ) : (
        <dl className="grid grid-cols-[fit-content(60%)_minmax(0,1fr)] gap-x-5 font-mono text-xs leading-5.5 wrap-anywhere">
          {headers.map(([name, value], index) => {
            const { text, type } = describeHeaderValue(value);
            return (
              <div key={index} className="contents">
                <dt className="text-ink-faint">
                  <ExactText>{name}</ExactText>
                </dt>
                <dd>
                  <ExactText>{text}</ExactText>{' '}
                  {type && (
                    <span className="font-sans">
                      <Badge>{type}</Badge>
                    </span>
                  )}
                </dd>
              </div>
            );
          })}
        </dl>
      )}
    </Section>
  );
}

export function Revisions({ item }: Props): ReactNode {
  if (item.revision === 0) return null;
  const isGone = (revision: number): boolean => item.revisions[revision]?.gone ?? false;
  const actions = item.payload.access !== 'denied' && !isGone(0) && (
    <>
      {item.state === 'open' && <UndoRevision item={item} />}
      <LinkButton
        size="sm"
        variant="ghost"
        icon={Download}
        download
        href={apiUrl(bodyPath(item.id), { revision: 0 })}
      >
        Original
      </LinkButton>
    </>
  );
  return (
    <Section title="Revisions" actions={actions}>
      <Card flush className="divide-y">
        {item.revisions
          .slice(1)
          .toReversed()
          .map(({ revision, author, reason, createdAt, restores, undoneBy }) => (
            <Fold
              key={revision}
              at={createdAt}
              startOpen={revision === item.revision}
              title={
                <>
                  <b className="font-medium">Revision {revision}</b>{' '}
                  {undoneBy !== null && (
                    <>
                      <span className="inline-flex align-top">
                        <Badge icon={Undo2}>Undone</Badge>
                      </span>{' '}
                    </>
                  )}
                  <span className="text-ink-muted">
                    by {author?.name}
                    {restores !== null &&
                      `, back to ${restores === 0 ? 'the original' : `revision ${restores}`}`}
                    : <ExactText>{reason}</ExactText>
                  </span>
                </>
              }
            >
              {isGone(revision - 1) || isGone(revision) ? (
                NO_COMPARISON
              ) : (
                <Changes item={item} from={revision - 1} to={revision} />
              )}
            </Fold>
          ))}
      </Card>
    </Section>
  );
}

function Conflict({ item, id }: Props & { id: string }): ReactNode {
  if (item.payload.access === 'denied') {
    return <p className="text-ink-faint">Your role does not show payloads.</p>;
  }
  if (!item.revisions[0]?.gone) {
    return <VersionDiff item={item} from={{ revision: 0 }} to={{ conflict: id }} />;
  }
  return (
    <div>
      <LinkButton
        size="sm"
        icon={Download}
        download
        href={apiUrl(bodyPath(item.id), { conflict: id })}
      >
        Download
      </LinkButton>
    </div>
  );
}

export function Conflicts({ item }: Props): ReactNode {
  if (item.conflicts.length === 0) return null;
  return (
    <Section
      title="Conflicts"
      description="Other bodies reported under this event reference. They are kept, and never sent."
    >
      <Card flush className="divide-y">
        {item.conflicts.map(({ id, reportedAt, sizeBytes, gone }) => (
          <Fold key={id} at={reportedAt} title={`Another body, of ${formatBytes(sizeBytes)}`}>
            {gone ? NO_COMPARISON : <Conflict item={item} id={id} />}
          </Fold>
        ))}
      </Card>
    </Section>
  );
}
