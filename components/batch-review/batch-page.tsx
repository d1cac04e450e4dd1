'use client';

import type { ReactNode } from 'react';
import { DialogHost } from '@/components/batches/dialog-host';
import { Facts, TargetFacts } from '@/components/batches/facts';
import { ImpactSums } from '@/components/batches/impact';
import { Items } from '@/components/batches/items';
import { LeftOut } from '@/components/batches/left-out';
import { Parts } from '@/components/batches/parts';
import { Passing } from '@/components/batches/passing';
import { EventTypes, Headers } from '@/components/batches/plan';
import { Progress } from '@/components/batches/progress';
import { RateChart } from '@/components/batches/rate-chart';
import { StaleNotice } from '@/components/batches/stale-notice';
import { BatchStatusBadge } from '@/components/batches/status-badge';
import { SubmitPanel } from '@/components/batches/submit-panel';
import { Warnings } from '@/components/batches/warnings';
import { ACTION_TEXT, describeBatch } from '@/components/batches/words';
import { BatchSteps } from '@/components/correct-many/batch-steps';
import { DryRunResult } from '@/components/correct-many/dry-run';
import { useBatch } from '@/components/queries/batches';
import { SensitivityBadge } from '@/components/ui/badge';
import { CopyButton } from '@/components/ui/copy-button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import type { BatchStatus } from '@/domain/batches/batch';
import type { BatchDetail } from '@/domain/batches/replies';
import { formatNumber, plural } from '@/domain/common/format';
import { ApprovalRequest } from './approval-request';
import { Controls } from './controls';
import { Corrections } from './corrections';
import { Notices } from './notices';
import { ViaNotice } from './via-notice';

const CRUMBS = [{ href: '/batches', label: 'Batches' }];
const COLUMN = 'flex min-w-0 flex-col gap-5';

const ON_SUBMIT = {
  selection:
    'This set is frozen. Later arrivals stay out, and an item that changes before you submit is skipped.',
  redeliver:
    'When you submit, the event is opened as a dead letter and replayed. Until then nothing changes. It goes with the same ids as before, so a receiver that remembers them will ignore it.',
  sendNow:
    'When you submit, automatic retries stop and the event is replayed as a dead letter. Until then they go on.',
};

interface ColumnsProps {
  aside: ReactNode;
  /** Detail that on a narrow screen comes after the aside, and otherwise under the children. */
  more?: ReactNode;
  children: ReactNode;
}

function Columns({ aside, more, children }: ColumnsProps): ReactNode {
  return (
    <div className="grid items-start gap-x-5 lg:grid-cols-[minmax(0,1fr)_21rem] lg:grid-rows-[auto_1fr]">
      <div className={COLUMN}>{children}</div>
      <div className="min-w-0 max-lg:mt-5 lg:sticky lg:top-5 lg:row-span-2">{aside}</div>
      {more && <div className={`${COLUMN} mt-5`}>{more}</div>}
    </div>
  );
}

function CorrectionPreview({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <Columns
      aside={<SubmitPanel batch={batch} />}
      more={batch.total > 0 && <Items batch={batch} />}
    >
      <DryRunResult batch={batch} />
      <Warnings batch={batch} />
      <Notices batch={batch} />
      <BatchSteps batch={batch} />
      <LeftOut batch={batch} />
    </Columns>
  );
}

function Preview({ batch }: { batch: BatchDetail }): ReactNode {
  if (batch.action === 'correct') return <CorrectionPreview batch={batch} />;
  return (
    <Columns
      aside={<SubmitPanel batch={batch} />}
      more={
        <>
          {batch.total > 0 && !batch.sendsAgain && <Items batch={batch} />}
          <Headers batch={batch} />
        </>
      }
    >
      <Card className="flex flex-col gap-3">
        <div>
          <h2 className="text-2xl font-semibold tracking-tight">
            {batch.counts.skipped > 0 && `${formatNumber(batch.counts.waiting)} of `}
            {plural(batch.total, 'item')} will be {ACTION_TEXT[batch.action].done}
          </h2>
          <p className="text-ink-faint">
            {batch.sendsAgain ? ON_SUBMIT[batch.sendsAgain.command] : ON_SUBMIT.selection}
          </p>
        </div>
        <ImpactSums batch={batch} />
        <DescriptionList>
          <TargetFacts batch={batch} />
          {batch.counts.waiting > 0 && (
            <Description term="Event types">
              <EventTypes batch={batch} />
            </Description>
          )}
        </DescriptionList>
      </Card>
      <Warnings batch={batch} />
      <Notices batch={batch} />
      <LeftOut batch={batch} />
      <Corrections batch={batch} />
    </Columns>
  );
}

function Request({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <>
      <ApprovalRequest batch={batch} isAlone />
      <LeftOut batch={batch} />
      <Items batch={batch} />
      <Headers batch={batch} />
    </>
  );
}

function Run({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <Columns aside={<Facts batch={batch} />}>
      <Notices batch={batch} />
      {batch.startedAt && <Progress batch={batch} />}
      {batch.submittedAt && (
        <>
          <RateChart batch={batch} />
          <BatchSteps batch={batch} />
          <Items batch={batch} />
          <Corrections batch={batch} />
          <LeftOut batch={batch} />
        </>
      )}
    </Columns>
  );
}

const VIEWS: Partial<Record<BatchStatus, typeof Run>> = {
  preparing: Passing,
  draft: Preview,
  holding: Passing,
  stopping: Passing,
  awaiting_approval: Request,
};

function Header({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <PageHeader
      crumbs={CRUMBS}
      title={describeBatch(batch)}
      meta={
        <>
          <span className="flex items-center gap-0.5">
            #{batch.id} <CopyButton value={batch.id} label="Copy batch id" />
          </span>
          <span role="status" aria-label="Batch status" className="flex">
            <BatchStatusBadge {...batch} />
          </span>
          {batch.sensitivity !== 'standard' && <SensitivityBadge {...batch} />}
        </>
      }
      actions={<Controls batch={batch} />}
    />
  );
}

/** One batch: its preview, then the request for approval, then its progress and record. */
export function BatchPage({ id }: { id: string }): ReactNode {
  const query = useBatch(id);
  const status = query.data?.status;
  const isRequest = status === 'awaiting_approval';
  const View = (status && VIEWS[status]) ?? Run;
  return (
    <DialogHost>
      {query.data ? <Header batch={query.data} /> : <PageHeader crumbs={CRUMBS} title="Batch" />}
      <Parts currentId={id} />
      <PageBody width={isRequest ? 'narrow' : 'wide'}>
        <StaleNotice query={query} />
        {query.data && <ViaNotice batch={query.data} />}
        <Loaded query={query} rows={8}>
          {(batch) => <View batch={batch} />}
        </Loaded>
      </PageBody>
    </DialogHost>
  );
}
