'use client';

import { ChevronRight, Stamp } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogHost } from '@/components/batches/dialog-host';
import { StaleNotice } from '@/components/batches/stale-notice';
import { describeBatch } from '@/components/batches/words';
import { batchHref } from '@/components/links/batches';
import { useBatch, useBatches } from '@/components/queries/batches';
import { useRules } from '@/components/queries/rules';
import { RuleRequest } from '@/components/rules/request';
import { SensitivityBadge } from '@/components/ui/badge';
import { ErrorCallout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card, Section } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Batch } from '@/domain/batches/replies';
import { nameRequester } from '@/domain/batches/requester';
import { ApprovalRequest } from './approval-request';

function MyRequest({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useBatch(id)}>
      {(batch) => batch.status === 'awaiting_approval' && <ApprovalRequest batch={batch} />}
    </Loaded>
  );
}

function OthersRequest({ batch }: { batch: Batch }): ReactNode {
  const { approve } = batch.can;
  return (
    <li>
      <Link
        data-row-link
        href={batchHref(batch.id)}
        className="flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-sunken"
      >
        <div className="min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2 font-medium wrap-anywhere">
            {describeBatch(batch)} · {batch.destination}
            <SensitivityBadge sensitivity={batch.sensitivity} />
          </p>
          <p className="truncate text-ink-muted">{batch.reason}</p>
          <p className="text-xs text-ink-faint">
            {nameRequester(batch)} asked <Time at={batch.submittedAt ?? batch.createdAt} />.{' '}
            {!approve.allowed && approve.reason}
          </p>
          {batch.approval.blocked && (
            <p className="mt-1 text-xs text-warning">
              <strong className="font-semibold">It cannot be approved.</strong>{' '}
              {batch.approval.blocked}
            </p>
          )}
        </div>
        <ChevronRight aria-hidden className="size-4 shrink-0 text-ink-faint" />
      </Link>
    </li>
  );
}

function Requests({ batches, isAll }: { batches: Batch[]; isAll: boolean }): ReactNode {
  const listed = useRules();
  const rules = listed.data?.filter(({ status }) => status === 'awaiting_approval') ?? [];
  const hasNoRule = listed.isSuccess && !rules.some(({ can }) => can.approve.allowed);
  // Oldest first, so that a new request does not push down the one being read.
  const queue = batches.toReversed();
  const mine = queue.filter(({ can }) => can.approve.allowed);
  const others = queue.filter(({ can }) => !can.approve.allowed);
  return (
    <>
      {mine.length > 0 && (
        <Section title={`Waiting for you (${mine.length})`} className="gap-3">
          {mine.map(({ id }) => (
            <MyRequest key={id} id={id} />
          ))}
        </Section>
      )}
      {mine.length === 0 && isAll && hasNoRule && (
        <EmptyState icon={Stamp} title="Nothing waits for you">
          Sensitive and very large batches come here, for an owner other than the requester to
          approve.
        </EmptyState>
      )}
      <ErrorCallout error={listed.error} />
      {rules.length > 0 && (
        <Section title={`Rules (${rules.length})`} className="gap-3">
          {rules.map((rule) => (
            <RuleRequest key={rule.slug} rule={rule} />
          ))}
        </Section>
      )}
      {others.length > 0 && (
        <Section title={`Waiting for others (${others.length})`}>
          <Card flush>
            <ul className="divide-y">
              {others.map((batch) => (
                <OthersRequest key={batch.id} batch={batch} />
              ))}
            </ul>
          </Card>
        </Section>
      )}
    </>
  );
}

export function ApprovalsPage(): ReactNode {
  const query = useBatches({ status: 'awaiting_approval', limit: 100 });
  return (
    <DialogHost>
      <PageHeader title="Approvals" />
      <PageBody width="narrow">
        <StaleNotice query={query} />
        <LoadMore query={query} />
        <Loaded query={query} rows={8}>
          {(batches) => <Requests batches={batches} isAll={!query.hasNextPage} />}
        </Loaded>
      </PageBody>
    </DialogHost>
  );
}
