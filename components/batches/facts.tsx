'use client';

import type { ReactNode } from 'react';
import { withQuery } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { deadLettersHref } from '@/components/links/dead-letters';
import { ruleHref } from '@/components/links/rules';
import { CopyButton } from '@/components/ui/copy-button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { can } from '@/domain/access/abilities';
import { isPaced } from '@/domain/batches/batch';
import { listHistory } from '@/domain/batches/history';
import { describePace } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { ImpactSums } from './impact';
import { ReturnFacts } from './returns';

/** Rows for a `DescriptionList`: where a batch goes and how it was chosen. */
export function TargetFacts({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <>
      <Description term={batch.to || batch.givesBackTo ? 'From' : 'Destination'}>
        {batch.destination} <span className="text-ink-faint">· team {batch.owner}</span>
      </Description>
      {batch.sendsAgain && (
        <Description term="Event">
          <Link href={`/events/${batch.sendsAgain.eventKey}`} className="link font-mono text-xs">
            {batch.sendsAgain.eventId}
          </Link>
        </Description>
      )}
      {batch.rule && (
        <Description term="Rule">
          <Link href={ruleHref(batch.rule.slug)} className="link">
            {batch.rule.slug}
          </Link>
          <p className="text-ink-faint">
            Written by {batch.rule.author.name}
            {batch.rule.approver && `, approved by ${batch.rule.approver.name}`}
          </p>
        </Description>
      )}
      {batch.to && <Description term="To">{batch.to}</Description>}
      <ReturnFacts batch={batch} />
      {batch.target.address && (
        <Description term="Address">
          <code className="text-xs">{batch.target.address}</code>
        </Description>
      )}
      {batch.target.queue && (
        <Description term="Queue">
          <code className="text-xs">{batch.target.queue}</code>
        </Description>
      )}
      {batch.q !== null && (
        <Description term="Selected by">
          <Link href={deadLettersHref(batch.q)} className="link font-mono text-xs">
            {batch.q}
          </Link>
        </Description>
      )}
    </>
  );
}

/** A row for a `DescriptionList`, where the plan has a start time. */
export function StartFact({ batch }: { batch: BatchDetail }): ReactNode {
  const { startAt } = batch.pace;
  if (batch.action !== 'replay' || startAt === null) return null;
  return (
    <Description term="Not before">
      <Time at={startAt} exact />{' '}
      <span className="text-ink-faint">
        (<Time at={startAt} />)
      </span>
    </Description>
  );
}

export function PlanHash({ planHash }: { planHash: string }): ReactNode {
  return (
    <span className="inline-flex items-baseline gap-0.5">
      <code className="text-xs" title={planHash}>
        {planHash.slice(0, 12)}
      </code>
      <CopyButton value={planHash} label="Copy plan hash" className="-my-1.5 self-center" />
    </span>
  );
}

/** The record of a batch: why, what and who. */
export function Facts({ batch }: { batch: BatchDetail }): ReactNode {
  const me = useMe();
  return (
    <Card flush className="divide-y *:p-4">
      <Section title="Reason">
        <p className="wrap-anywhere whitespace-pre-wrap">{batch.reason}</p>
      </Section>
      {batch.impact && batch.total > 0 && (
        <Section title="Impact">
          <ImpactSums batch={batch} />
        </Section>
      )}
      <Section title="Plan">
        <DescriptionList className="gap-x-4!">
          <TargetFacts batch={batch} />
          {isPaced(batch.action) && <Description term="Pace">{describePace(batch)}</Description>}
          <StartFact batch={batch} />
          <Description term="Hash">
            <PlanHash planHash={batch.planHash} />
          </Description>
        </DescriptionList>
      </Section>
      <Section
        title="History"
        actions={
          can(me, 'audit', batch.owner) && (
            <Link href={withQuery('/audit', { batchId: batch.id })} className="link text-xs">
              Audit trail
            </Link>
          )
        }
      >
        <ol className="flex flex-col gap-1.5">
          {listHistory(batch).map(({ what, at, why }) => (
            <li key={what + at} className="flex justify-between gap-3">
              <span className="min-w-0 wrap-anywhere">
                {what}
                {why && <span className="block text-xs text-ink-faint">{why}</span>}
              </span>
              <Time at={at} className="text-ink-faint" />
            </li>
          ))}
        </ol>
      </Section>
    </Card>
  );
}
