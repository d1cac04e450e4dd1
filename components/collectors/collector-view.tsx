'use client';

import { ArrowRight, EyeOff, Pause, Play, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { COLLECTOR_CRUMBS } from '@/components/links/collectors';
import { deadLettersHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { useCollector } from '@/components/queries/collectors';
import { Badge, SensitivityBadge } from '@/components/ui/badge';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Fact, LastTime } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { ErrorState, LoadingState } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { readsMany } from '@/domain/brokers/queue-choice';
import { isReading } from '@/domain/brokers/queue-status';
import { BROKER_KINDS, readsMessages } from '@/domain/brokers/registry';
import type { Collector } from '@/domain/brokers/replies';
import { formatNumber } from '@/domain/common/format';
import { querySchema } from '@/domain/events/dead-letter-input';
import { CollectorForm } from './collector-form';
import { GiveBackButton, GivenBack } from './giving-back';
import { Backlog, CollectorBadge } from './health';
import { QueueTable } from './queue-table';
import { RemoveDialog } from './remove-dialog';

type Props = { collector: Collector };

/** More would not fit on the page. */
const MOST_DESTINATIONS = 20;
const FIRST_OF_MANY = 4;

function Trouble({ collector }: Props): ReactNode {
  const { health, pausedAt, lastError, lastErrorAt, removes } = collector;
  if (pausedAt) {
    return (
      <Callout tone="warning" title="Collecting is paused">
        It was paused <Time at={pausedAt} />. New dead letters wait where they are, and replays go
        on. {removes && 'Once it is resumed, it removes messages from the queue as it stores them.'}
      </Callout>
    );
  }
  if (lastError) {
    return (
      <Callout tone="danger" title={lastError}>
        Nixie keeps trying
        {collector.queueStatuses.some(isReading) && ', and reads the rest meanwhile'}. The last try
        was <LastTime at={lastErrorAt} />.
      </Callout>
    );
  }
  if (health !== 'silent') return null;
  return (
    <Callout tone="danger" title="No worker is reading this collector">
      Check that a Nixie process with the worker is running.
    </Callout>
  );
}

function Unseen({ collector: { slug, unseen, notice } }: Props): ReactNode {
  const acknowledge = useSettingsWrite('collectors', () =>
    api.post<Collector>(`/collectors/${slug}/acknowledge`),
  );
  if (!unseen)
    return (
      notice && (
        <Callout icon={EyeOff} title="Acknowledged">
          {notice}
        </Callout>
      )
    );
  return (
    <>
      <ErrorCallout error={acknowledge.error} />
      <Callout
        tone="warning"
        icon={EyeOff}
        title="Some failures are not in Nixie"
        action={
          <Button
            size="sm"
            busy={acknowledge.isPending}
            onClick={() => acknowledge.mutate(undefined)}
          >
            Acknowledge
          </Button>
        }
      >
        {unseen.text}
      </Callout>
    </>
  );
}

/** Jobs and rows name sources of their own, so where their destinations do not fit in a query, the team stands in. */
function toItemsQuery({ slug, kind, team, destinations }: Collector): string {
  const exact = `destination:${destinations.join(',')}`;
  if (querySchema.safeParse(exact).success) return exact;
  return readsMessages(kind) ? `source:${slug}` : `owner:${team}`;
}

function Progress({ collector }: Props): ReactNode {
  const { destinations } = collector;
  const isFew = destinations.length <= MOST_DESTINATIONS;
  const shown = destinations.slice(0, isFew ? undefined : FIRST_OF_MANY);
  return (
    <Card>
      <dl className="grid grid-cols-2 gap-4 sm:grid-cols-4">
        <Fact term="Backlog">
          <Backlog collector={collector} />
        </Fact>
        <Fact term="Collected">{formatNumber(collector.collectedCount)}</Fact>
        <Fact term="Last contact">
          <LastTime at={collector.lastContactAt} />
        </Fact>
        <Fact term="Last message">
          <LastTime at={collector.lastMessageAt} />
        </Fact>
      </dl>
      {shown.length > 0 && (
        <div className="mt-4 flex flex-wrap items-center gap-x-3 gap-y-2 border-t pt-3">
          <span className="text-xs text-ink-faint">Destinations</span>
          {shown.map((slug) => (
            <Link key={slug} href={destinationHref(slug)} className="link font-mono text-xs">
              {slug}
            </Link>
          ))}
          {destinations.length > shown.length && (
            <span className="text-xs text-ink-faint">
              and {formatNumber(destinations.length - shown.length)} more
            </span>
          )}
          <LinkButton
            size="sm"
            icon={ArrowRight}
            className="ml-auto"
            href={deadLettersHref(toItemsQuery(collector))}
          >
            See its dead letters
          </LinkButton>
        </div>
      )}
    </Card>
  );
}

function Stored({ collector }: Props): ReactNode {
  const { slug, pausedAt } = collector;
  const resumeWords = collector.removes ? 'Resume, and move messages' : 'Resume';
  const [isRemoving, setRemoving] = useState(false);
  const command = useSettingsWrite('collectors', (name: string) =>
    api.post<Collector>(`/collectors/${slug}/${name}`),
  );
  return (
    <>
      <PageHeader
        title={collector.name}
        crumbs={COLLECTOR_CRUMBS}
        meta={
          <>
            <CollectorBadge collector={collector} />
            <Badge>{BROKER_KINDS[collector.kind].label}</Badge>
            <SensitivityBadge sensitivity={collector.sensitivity} />
          </>
        }
        actions={
          <>
            <Button variant="ghost" icon={Trash2} onClick={() => setRemoving(true)}>
              Remove
            </Button>
            <GiveBackButton collector={collector} />
            <Button
              icon={pausedAt ? Play : Pause}
              variant={pausedAt ? 'primary' : 'secondary'}
              busy={command.isPending}
              onClick={() => command.mutate(pausedAt ? 'resume' : 'pause')}
            >
              {pausedAt ? resumeWords : 'Pause'}
            </Button>
          </>
        }
      />
      <PageBody>
        <div className="flex flex-col gap-3">
          <ErrorCallout error={command.error} />
          <Trouble collector={collector} />
          <Unseen collector={collector} />
          <GivenBack collector={collector} />
          <Progress collector={collector} />
        </div>
        {readsMany(collector) && <QueueTable collector={collector} />}
        <CollectorForm stored={collector} />
      </PageBody>
      {isRemoving && <RemoveDialog collector={collector} onClose={() => setRemoving(false)} />}
    </>
  );
}

export function CollectorView({ slug }: { slug: string }): ReactNode {
  const { data, error, refetch } = useCollector(slug);
  if (data) return <Stored key={slug} collector={data} />;
  return (
    <>
      <PageHeader title={slug} crumbs={COLLECTOR_CRUMBS} />
      {error ? <ErrorState error={error} onRetry={refetch} /> : <LoadingState rows={8} />}
    </>
  );
}
