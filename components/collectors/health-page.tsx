'use client';

import { CircleCheck } from 'lucide-react';
import { parseAsArrayOf, parseAsString, useQueryState } from 'nuqs';
import { useEffect, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { collectorHref } from '@/components/links/collectors';
import { useCollectorStatuses } from '@/components/queries/collectors';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Copyable } from '@/components/ui/copy-button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { can } from '@/domain/access/abilities';
import { isLost } from '@/domain/brokers/queue-status';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { CollectorStatus } from '@/domain/brokers/replies';
import { Backlog, CollectorBadge } from './health';

function Status({ collector }: { collector: CollectorStatus }): ReactNode {
  const { slug, name, kind, team, trouble, unseen, lastContactAt } = collector;
  const lost = collector.queueStatuses.filter(isLost).map((queue) => queue.name);
  const isAdmin = can(useMe(), 'configure', team);
  const askAdmin = !isAdmin && ` An admin of team ${team} can look into it.`;
  return (
    <Card role="region" aria-label={name} className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="font-semibold wrap-anywhere">{name}</h2>
        <CollectorBadge collector={collector} />
        {isAdmin && (
          <LinkButton size="sm" href={collectorHref(slug)} className="ml-auto">
            Open its settings
          </LinkButton>
        )}
      </div>
      {trouble && (
        <Callout tone="danger" title={trouble}>
          New failures {lost.length > 0 ? `in ${lost.join(', ')}` : 'at its source'} are not
          reaching Nixie.{askAdmin}
        </Callout>
      )}
      {unseen && (
        <Callout tone="warning" title="Some failures are not in Nixie">
          {unseen.text}
          {askAdmin}
        </Callout>
      )}
      <DescriptionList>
        <Description term="Slug">
          <Copyable value={slug} label="Copy the slug" />
        </Description>
        <Description term="Source">{BROKER_KINDS[kind].label}</Description>
        <Description term="Team">{team}</Description>
        <Description term="Last contact">
          {lastContactAt ? <Time at={lastContactAt} /> : 'Never'}
        </Description>
        <Description term="Waiting there">
          <Backlog collector={collector} />
        </Description>
      </DescriptionList>
    </Card>
  );
}

function Statuses({ all, slugs }: { all: CollectorStatus[]; slugs: string[] }): ReactNode {
  const shown = all.filter(({ slug, trouble, unseen }) =>
    slugs.length > 0 ? slugs.includes(slug) : (trouble ?? unseen),
  );
  const missing = slugs.filter((slug) => !shown.some((one) => one.slug === slug));
  if (slugs.length + shown.length === 0)
    return <EmptyState icon={CircleCheck} title="No collector needs attention" />;
  return (
    <>
      {missing.length > 0 && (
        <Callout title={`Not found: ${missing.join(', ')}`}>
          A collector is not shown once it is removed, or if you have no role in its team.
        </Callout>
      )}
      {shown.map((collector) => (
        <Status key={collector.slug} collector={collector} />
      ))}
    </>
  );
}

/** Where a collector's alert leads. Unlike the collector's settings, it is open to every role in its team. */
export function CollectorHealthPage(): ReactNode {
  const [slugs] = useQueryState('slugs', parseAsArrayOf(parseAsString).withDefault([]));
  const query = useCollectorStatuses();
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return (
    <>
      <PageHeader title="Collector health" crumbs={[{ href: '/overview', label: 'Overview' }]} />
      <PageBody width="narrow">
        <Loaded query={{ ...query, data: hasNextPage ? undefined : query.data }}>
          {(all) => <Statuses all={all} slugs={slugs} />}
        </Loaded>
      </PageBody>
    </>
  );
}
