'use client';

import { Magnet, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { collectorHref, NEW_COLLECTOR_HREF } from '@/components/links/collectors';
import { useCollectors } from '@/components/queries/collectors';
import { LinkButton } from '@/components/ui/button';
import { LastTime } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { readsMany } from '@/domain/brokers/queue-choice';
import { describeQueues } from '@/domain/brokers/queue-status';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Collector } from '@/domain/brokers/replies';
import { formatNumber } from '@/domain/common/format';
import { permitAdding } from '@/domain/setup/destination';
import { Backlog, CollectorBadge } from './health';

function Row({ collector }: { collector: Collector }): ReactNode {
  const { slug, name, url, pattern, health, lastError, unseen } = collector;
  const noun = BROKER_KINDS[collector.kind].discovery?.noun ?? 'queue';
  const read = readsMany(collector)
    ? describeQueues(collector.queueStatuses, noun)
    : collector.queue;
  const trouble = health === 'paused' ? null : (lastError ?? unseen?.text);
  return (
    <Tr>
      <Td className="w-full max-w-0 sm:min-w-56 py-2">
        <Link
          data-row-link
          href={collectorHref(slug)}
          className="block truncate font-medium hover:underline"
        >
          {name}
        </Link>
        <p className="truncate font-mono text-xs text-ink-faint">
          {[pattern, read, url].filter(Boolean).join(' · ')}
        </p>
        {trouble && (
          <p className={`truncate text-xs ${lastError ? 'text-danger' : 'text-warning'}`}>
            {trouble}
          </p>
        )}
      </Td>
      <Td>
        <CollectorBadge collector={collector} />
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">{BROKER_KINDS[collector.kind].label}</Td>
      <Td className="whitespace-nowrap max-sm:hidden">
        {collector.removes ? 'Removes' : 'Only reads'}
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">{collector.team}</Td>
      <Td numeric className="max-sm:hidden">
        <Backlog collector={collector} />
      </Td>
      <Td numeric className="max-sm:hidden">
        {formatNumber(collector.collectedCount)}
      </Td>
      <Td className="max-sm:hidden">
        <LastTime at={collector.lastContactAt} />
      </Td>
    </Tr>
  );
}

function Collectors({ collectors }: { collectors: Collector[] }): ReactNode {
  if (collectors.length === 0) {
    return (
      <EmptyState icon={Magnet} title="No collectors yet">
        A collector brings in the dead letters that you already have in a queue, a topic or a table,
        and the new ones as they come.
      </EmptyState>
    );
  }
  return (
    <Table
      label="Collectors"
      head={
        <>
          <Th>Collector</Th>
          <Th>Health</Th>
          <Th className="max-sm:hidden">Kind</Th>
          <Th className="max-sm:hidden">Messages</Th>
          <Th className="max-sm:hidden">Team</Th>
          <Th numeric className="max-sm:hidden">
            Backlog
          </Th>
          <Th numeric className="max-sm:hidden">
            Collected
          </Th>
          <Th className="max-sm:hidden">Last contact</Th>
        </>
      }
    >
      {collectors.map((collector) => (
        <Row key={collector.slug} collector={collector} />
      ))}
    </Table>
  );
}

function ForAdmins(): ReactNode {
  const query = useCollectors();
  return (
    <>
      <Loaded query={query}>{(collectors) => <Collectors collectors={collectors} />}</Loaded>
      <LoadMore query={query} />
    </>
  );
}

export function CollectorList(): ReactNode {
  const permission = permitAdding(useMe());
  return (
    <>
      <PageHeader
        title="Collectors"
        actions={
          <LinkButton variant="primary" icon={Plus} href={NEW_COLLECTOR_HREF} {...{ permission }}>
            Add a collector
          </LinkButton>
        }
      />
      <PageBody>
        <Card flush>
          {permission.allowed ? (
            <ForAdmins />
          ) : (
            <EmptyState icon={Magnet} title="Admins set up collectors">
              If one of your team’s collectors loses contact, the overview says so.
            </EmptyState>
          )}
        </Card>
      </PageBody>
    </>
  );
}
