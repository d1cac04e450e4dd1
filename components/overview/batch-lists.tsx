import type { ReactNode } from 'react';
import { OutcomeBar } from '@/components/batches/outcome-bar';
import { StaleNotice } from '@/components/batches/stale-notice';
import { BatchStatusBadge } from '@/components/batches/status-badge';
import { describeBatch } from '@/components/batches/words';
import { batchHref } from '@/components/links/batches';
import { useBatches } from '@/components/queries/batches';
import { SensitivityBadge } from '@/components/ui/badge';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Batch } from '@/domain/batches/replies';
import { nameRequester } from '@/domain/batches/requester';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';

const MOST_SHOWN = 5;

const LISTS = {
  running: {
    title: 'Running batches',
    status: 'running,paused',
    empty: 'None is running.',
    href: '/batches?view=active',
  },
  approvals: {
    title: 'Approvals waiting for you',
    status: 'awaiting_approval',
    empty: 'Nothing waits for you.',
    href: '/approvals',
  },
};

function Row({ batch }: { batch: Batch }): ReactNode {
  const isRequest = batch.status === 'awaiting_approval';
  return (
    <li>
      <Link
        href={batchHref(batch.id)}
        className="flex flex-col gap-1.5 px-4 py-2.5 -outline-offset-2 hover:bg-sunken"
      >
        <div className="flex items-center justify-between gap-2">
          <span className="truncate font-medium">
            {describeBatch(batch)} · {batch.destination}
          </span>
          {isRequest ? <SensitivityBadge {...batch} /> : <BatchStatusBadge {...batch} />}
        </div>
        {isRequest ? (
          <p className="truncate text-xs text-ink-faint">
            {nameRequester(batch)} asked <Time at={batch.submittedAt ?? batch.createdAt} />:{' '}
            <ExactText>{batch.reason}</ExactText>
          </p>
        ) : (
          <OutcomeBar batch={batch} />
        )}
      </Link>
    </li>
  );
}

export function BatchList({
  name,
  destination,
}: {
  name: keyof typeof LISTS;
  destination: string | null;
}): ReactNode {
  const { title, status, empty, href } = LISTS[name];
  const query = useBatches({ status, destination, limit: MAX_PAGE_SIZE });
  return (
    <Section title={title}>
      <StaleNotice query={query} />
      <Card flush>
        <Loaded query={query} rows={1}>
          {(all) => {
            const batches = all.filter(({ can }) => name === 'running' || can.approve.allowed);
            if (batches.length === 0) return <p className="px-4 py-3 text-ink-faint">{empty}</p>;
            return (
              <ul className="divide-y">
                {batches.slice(0, MOST_SHOWN).map((batch) => (
                  <Row key={batch.id} batch={batch} />
                ))}
                {batches.length > MOST_SHOWN && (
                  <li className="px-4 py-2">
                    <Link href={href} className="link">
                      See all
                    </Link>
                  </li>
                )}
              </ul>
            );
          }}
        </Loaded>
      </Card>
    </Section>
  );
}
