'use client';

import type { ReactNode } from 'react';
import { Approvers } from '@/components/batches/approvers';
import { PlanHash, StartFact, TargetFacts } from '@/components/batches/facts';
import { ImpactSums } from '@/components/batches/impact';
import { EventTypes } from '@/components/batches/plan';
import { Warnings } from '@/components/batches/warnings';
import { describeBatch } from '@/components/batches/words';
import { batchHref, batchItemsHref } from '@/components/links/batches';
import { SensitivityBadge } from '@/components/ui/badge';
import { Callout } from '@/components/ui/callout';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Link } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { isPaced } from '@/domain/batches/batch';
import { describePace, formatEstimate } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { nameRequester } from '@/domain/batches/requester';
import { sayWhere } from '@/domain/batches/rules';
import { formatNumber, plural } from '@/domain/common/format';
import { Corrections } from './corrections';
import { Decision } from './decision';
import { Notices } from './notices';

function Terms({ batch }: { batch: BatchDetail }): ReactNode {
  const { id, counts, estimatedDurationMs, approval, expiresAt } = batch;
  return (
    <DescriptionList className="max-sm:gap-x-3">
      <Description term="Items">
        <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
          <Link href={batchItemsHref(id, 'waiting')} className="link">
            {plural(counts.waiting, 'item')}
          </Link>
          <EventTypes batch={batch} />
        </div>
        {counts.skipped > 0 && (
          <p className="text-ink-faint">{formatNumber(counts.skipped)} more will be skipped.</p>
        )}
      </Description>
      <TargetFacts batch={batch} />
      {isPaced(batch.action) && (
        <Description term="Pace">
          {describePace(batch)}.{' '}
          {estimatedDurationMs !== null && `Takes ${formatEstimate(estimatedDurationMs)}.`}
        </Description>
      )}
      <StartFact batch={batch} />
      {approval.given.map(({ by, at }) => (
        <Description key={by.id} term="Approved by">
          {by.name}, <Time at={at} />
        </Description>
      ))}
      {expiresAt && (
        <Description term="Expires">
          <Time at={expiresAt} />
        </Description>
      )}
      <Description term="Plan hash">
        <PlanHash planHash={batch.planHash} />
      </Description>
    </DescriptionList>
  );
}

interface RequestProps {
  batch: BatchDetail;
  /** It is the only request on its page, so a key can mean no other. */
  isAlone?: boolean;
}

/** Everything that an owner needs in order to decide, above the buttons that decide. */
export function ApprovalRequest({ batch, isAlone }: RequestProps): ReactNode {
  const { approve } = batch.can;
  return (
    <Card flush role="article" aria-label={`Batch ${batch.id}`}>
      <div className="flex flex-col gap-4 p-4">
        <div>
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <h2 className="text-base font-semibold wrap-anywhere">
              <Link data-row-link href={batchHref(batch.id)} className="hover:underline">
                {describeBatch({ ...batch, total: batch.counts.waiting })} {sayWhere(batch)}
              </Link>
            </h2>
            <SensitivityBadge sensitivity={batch.sensitivity} />
          </div>
          <p className="text-ink-faint">
            #{batch.id} · {nameRequester(batch)} asked{' '}
            <Time at={batch.submittedAt ?? batch.createdAt} />
          </p>
        </div>
        {/* Whoever cannot decide comes to learn who can, which a long diff would push off the screen. */}
        {!approve.allowed && (
          <div>
            <Approvers batch={batch} />
          </div>
        )}
        {batch.approval.lapsed.map(({ by, reason }) => (
          <Callout key={by.id} tone="warning" title={`The approval by ${by.name} no longer counts`}>
            {reason}
          </Callout>
        ))}
        <ImpactSums batch={batch} />
        <blockquote className="border-l-2 border-line-strong pl-3 wrap-anywhere whitespace-pre-wrap">
          {batch.reason}
        </blockquote>
        <Warnings batch={batch} />
        <Notices batch={batch} />
        <Corrections batch={batch} />
        <Terms batch={batch} />
      </div>
      <div className="flex flex-col gap-3 border-t bg-sunken p-4 sm:flex-row sm:items-center">
        <div className="min-w-0 flex-1">
          {approve.allowed ? (
            <Approvers batch={batch} />
          ) : (
            <p className="text-ink-muted">{approve.reason}</p>
          )}
        </div>
        <Decision {...{ batch, isAlone }} />
      </div>
    </Card>
  );
}
