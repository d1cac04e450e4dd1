'use client';

import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { LastTime } from '@/components/ui/facts';
import { Input } from '@/components/ui/input';
import { Card, Section } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { describeQueues, rankQueues } from '@/domain/brokers/queue-status';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Collector, QueueStatus } from '@/domain/brokers/replies';
import { formatNumber } from '@/domain/common/format';
import { Backlog, CollectorBadge } from './health';

const FIRST_ROWS = 10;

function Figures({ queue }: { queue: QueueStatus }): ReactNode {
  return (
    <>
      <Td numeric className="max-sm:hidden">
        <Backlog collector={queue} />
      </Td>
      <Td numeric className="max-sm:hidden">
        {formatNumber(queue.collectedCount)}
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">
        <LastTime at={queue.lastMessageAt} />
      </Td>
      <Td className="whitespace-nowrap max-sm:hidden">
        <LastTime at={queue.lastContactAt} />
      </Td>
    </>
  );
}

function Row({ queue, ownError }: { queue: QueueStatus; ownError: string | null }): ReactNode {
  const { name, health, unseen, passedOver } = queue;
  // The collector's own error is above, and need not be in each row.
  const error = health === 'paused' || queue.lastError === ownError ? null : queue.lastError;
  return (
    <Tr>
      <Td className="w-full">
        <p className={clsx('font-mono wrap-anywhere', passedOver && 'text-ink-faint')}>{name}</p>
        {error && <p className="text-xs wrap-anywhere text-danger">{error}</p>}
        {unseen && <p className="text-xs text-warning">{unseen.text}</p>}
        {passedOver && <p className="text-xs text-ink-faint">{passedOver}</p>}
      </Td>
      <Td>
        <CollectorBadge collector={queue} />
      </Td>
      {passedOver ? <Td colSpan={4} className="max-sm:hidden" /> : <Figures queue={queue} />}
    </Tr>
  );
}

/** The queues of a collector that reads many, with those in trouble first. */
export function QueueTable({ collector }: { collector: Collector }): ReactNode {
  const { queueStatuses, pattern, kind } = collector;
  const noun = BROKER_KINDS[kind].discovery?.noun ?? 'queue';
  const [search, setSearch] = useState('');
  const [showsAll, setShowsAll] = useState(false);
  const wanted = search.trim().toLowerCase();
  const found = rankQueues(queueStatuses).filter(({ name }) => name.toLowerCase().includes(wanted));
  const shown = showsAll ? found : found.slice(0, FIRST_ROWS);
  return (
    <Section
      title={<span className="capitalize">{noun}s</span>}
      description={
        <>
          {describeQueues(queueStatuses, noun)}
          {pattern && (
            <>
              , by the pattern <code>{pattern}</code>
            </>
          )}
        </>
      }
      actions={
        queueStatuses.length > FIRST_ROWS && (
          <Input
            type="search"
            aria-label={`Search its ${noun}s`}
            placeholder="Search"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        )
      }
    >
      <Card flush>
        {shown.length === 0 ? (
          <p className="p-3 text-ink-faint">
            No {noun} matches{wanted ? '' : ' yet'}.
          </p>
        ) : (
          <Table
            label={`Health of each ${noun}`}
            head={
              <>
                <Th className="capitalize">{noun}</Th>
                <Th>Health</Th>
                <Th numeric className="max-sm:hidden">
                  Backlog
                </Th>
                <Th numeric className="max-sm:hidden">
                  Collected
                </Th>
                <Th className="max-sm:hidden">Last message</Th>
                <Th className="max-sm:hidden">Last contact</Th>
              </>
            }
          >
            {shown.map((queue) => (
              <Row key={queue.name} queue={queue} ownError={collector.lastError} />
            ))}
          </Table>
        )}
        {found.length > FIRST_ROWS && (
          <div className="border-t p-1.5">
            <Button variant="ghost" size="sm" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? 'Show fewer' : `Show all ${formatNumber(found.length)}`}
            </Button>
          </div>
        )}
      </Card>
      {shown.some(({ passedOver }) => passedOver) && (
        <p className="text-xs text-ink-faint">
          To read a {noun} that the pattern passes over, or to leave it out for good, name it under
          “What to read”.
        </p>
      )}
    </Section>
  );
}
