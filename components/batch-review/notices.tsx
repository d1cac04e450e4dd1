'use client';

import type { ReactNode } from 'react';
import { ReturnNotice } from '@/components/batches/returns';
import { StallNotice } from '@/components/batches/stall-notice';
import { STATUS_LOOK, WAIT_LOOK } from '@/components/batches/status-badge';
import { UndoneNotice } from '@/components/correct-many/undone-notice';
import { deadLettersHref } from '@/components/links/dead-letters';
import { Callout } from '@/components/ui/callout';
import { useNow } from '@/components/ui/clock';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { LIVE_STATUSES, type BatchStatus } from '@/domain/batches/batch';
import { findEnder } from '@/domain/batches/history';
import { hasCanary, waitOf } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { countInForce } from '@/domain/batches/undone';
import { formatNumber, plural } from '@/domain/common/format';
import { COUNT_CAP } from '@/domain/common/limits';

const ENDED_EARLY: BatchStatus[] = ['cancelled', 'rejected', 'voided', 'expired'];

function StatusNotice({ batch }: { batch: BatchDetail }): ReactNode {
  const { status, statusReason, expiresAt, submittedAt } = batch;
  const { label, tone, icon } = STATUS_LOOK[status];
  if (status !== 'paused' && !ENDED_EARLY.includes(status)) return null;
  const ender = findEnder(batch);
  const what = ender ? `${label} by ${ender}` : label;
  // A person's pause already names them.
  const isWhole = statusReason?.startsWith(`${label} by `) && status === 'paused';
  const title = isWhole ? statusReason : [what, statusReason].filter(Boolean).join(': ');
  return (
    <Callout {...{ tone, icon, title }}>
      {expiresAt && (
        <>
          Its items stay held. Unless it is resumed, it expires <Time at={expiresAt} /> and frees
          them.
        </>
      )}
      {!expiresAt &&
        (submittedAt
          ? batch.sendsAgain?.resolution
            ? 'Unless it was sent or has failed since, the event stays resolved.'
            : 'The items that it had not acted on are open again.'
          : 'This preview was never submitted, so nothing changed.')}
    </Callout>
  );
}

function DestinationNotice({ batch }: { batch: BatchDetail }): ReactNode {
  const { destination, target, status } = batch;
  const isAhead = status === 'draft' || LIVE_STATUSES.includes(status);
  if (batch.action !== 'replay' || !isAhead) return null;
  if (target.paused) {
    return (
      <Callout tone="warning" title={`The destination ${destination} is paused`}>
        Nothing is sent until an admin resumes it in{' '}
        <Link href={`/settings/destinations/${destination}`} className="link">
          its settings
        </Link>
        . Waiting uses no attempts.
      </Callout>
    );
  }
  if (!target.holdUntil) return null;
  return (
    <Callout tone="warning" title={`${destination} asked for a wait, with Retry-After`}>
      Nothing is sent to it before <Time at={target.holdUntil} exact />. Waiting uses no attempts.
    </Callout>
  );
}

function WaitNotice({ batch }: { batch: BatchDetail }): ReactNode {
  const wait = waitOf(batch, useNow());
  if (!wait) return null;
  const { tone, icon } = WAIT_LOOK[wait];
  const { startAt } = batch.pace;
  if (wait === 'start' && startAt) {
    return (
      <Callout
        {...{ tone, icon }}
        title={
          <>
            Starts <Time at={startAt} />
          </>
        }
      >
        Nothing is sent before <Time at={startAt} exact />, and its items are held until then. To go
        sooner, cancel it and start another.
      </Callout>
    );
  }
  return (
    <Callout {...{ tone, icon }} title={`Waiting for ${batch.destination} to recover`}>
      {hasCanary(batch)
        ? 'Only the canary is sent, again and again for up to a day. The rest follow once it gets through, and use no attempts meanwhile.'
        : 'It keeps trying for up to a day, until a send gets through.'}
    </Callout>
  );
}

function ArrivalsNotice({ batch }: { batch: BatchDetail }): ReactNode {
  const { newSinceDraft: count, q, destination, id } = batch;
  if (count === 0 || q === null) return null;
  const arrivals =
    count >= COUNT_CAP ? `${formatNumber(count, true)} items` : plural(count, 'item');
  return (
    <Callout>
      <Link
        href={deadLettersHref(`${q} destination:${destination} state:open -batch:${id}`)}
        className="link"
      >
        {arrivals} arrived
      </Link>{' '}
      after the set was frozen, and {count === 1 ? 'stays' : 'stay'} out of this batch.
    </Callout>
  );
}

function CorrectionNotice({ batch }: { batch: BatchDetail }): ReactNode {
  const by = batch.correction?.undoneBy ?? [];
  const left = countInForce(batch, by);
  const title =
    left === 0
      ? 'This correction was undone'
      : `Partly undone, and still in force on ${plural(left, 'item')}`;
  return <UndoneNotice {...{ title, by }} />;
}

/** Why a batch is not moving, and what it will not touch. */
export function Notices({ batch }: { batch: BatchDetail }): ReactNode {
  return (
    <>
      <StatusNotice batch={batch} />
      <CorrectionNotice batch={batch} />
      <ReturnNotice batch={batch} />
      <DestinationNotice batch={batch} />
      <WaitNotice batch={batch} />
      <StallNotice batch={batch} />
      <ArrivalsNotice batch={batch} />
    </>
  );
}
