'use client';

import type { ReactNode } from 'react';
import { problemOf } from '@/components/api/client';
import { ACTION_TEXT } from '@/components/batches/words';
import { SavedCorrection } from '@/components/correct-many/saved-correction';
import { SHORTCUT } from '@/components/dead-letter/keys';
import { PlaceholderNotice } from '@/components/destinations/placeholder-notice';
import { useGroup, useGroupSample } from '@/components/queries/group';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { CategoryBadge } from '@/components/ui/category-badge';
import { CopyButton } from '@/components/ui/copy-button';
import { ExactText } from '@/components/ui/exact-text';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { ErrorState, Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { GroupDetail } from '@/domain/triage/group-replies';
import { InCommon } from './common';
import { CorrectionAdvice } from './correction-advice';
import { Fingerprint } from './fingerprint';
import { GroupItems } from './items';
import { kindOf } from './kinds';
import { GroupMarks, ReplayProgress } from './marks';
import { nextActionOf, NextStep } from './next-step';
import { RegroupMenu } from './regroup';
import { Overrulings, Parts } from './relatives';
import { RulePromise } from './rule-promise';
import { SpreadBy, Trend, Variations } from './shape';
import { GroupFacts, Handling, Notes } from './side';
import { SnoozeButton } from './snooze';
import { useGroupActions, type GroupActions } from './use-group-actions';

function Summary({ group, actions }: { group: GroupDetail; actions: GroupActions }): ReactNode {
  const { arriving } = group;
  const kind = kindOf(group);
  const next = nextActionOf(group);
  const others = (['replay', 'correct', 'discard', 'move'] as const).filter(
    (name) => name !== next,
  );
  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap gap-1.5">
        <CategoryBadge category={group.category} />
        <GroupMarks group={group} />
      </div>
      <div className="wrap-anywhere">
        <h2 className="text-xl font-semibold tracking-tight">
          <ExactText>{group.title}</ExactText>
        </h2>
        <p className="mt-0.5 text-ink-muted">
          At <b className="font-medium text-ink">{group.destination}</b>. It began{' '}
          <Time at={group.beganAt} /> and{' '}
          {arriving ? (
            <b className={group.inHand ? 'font-normal' : 'font-medium text-danger'}>
              is still arriving
            </b>
          ) : (
            <>
              last failed <Time at={group.lastFailureAt} />
            </>
          )}
          .
        </p>
      </div>
      <RulePromise group={group} />
      <PlaceholderNotice only={group.destination} />
      {kind === 'contract' && group.openCount > 0 && (
        <CorrectionAdvice group={group} mayReplay={actions.replay.permission} />
      )}
      <SavedCorrection groupId={group.id} />
      {group.regrouping && (
        <Callout tone="accent" title="Its items are being regrouped">
          The counts here will settle when that is done.
        </Callout>
      )}
      {group.openCount + group.heldCount + group.parts.length === 0 && (
        <Callout tone="success" title="Nothing here needs a decision">
          Its links and notes are kept, in case it comes back.
        </Callout>
      )}
      <div role="group" aria-label="Actions" className="flex flex-wrap gap-1.5">
        {group.openCount > 0 && <NextStep group={group} actions={actions} primary />}
        {group.openCount > 0 &&
          others.map((name) => (
            <Button
              key={name}
              icon={ACTION_TEXT[name].icon}
              shortcut={SHORTCUT[name]}
              {...actions[name]}
            >
              {ACTION_TEXT[name].verb}
            </Button>
          ))}
        <SnoozeButton group={group} />
        <RegroupMenu group={group} />
      </div>
      <Parts group={group} />
      {group.replays.map((replay) => (
        <Card key={replay.id} className="px-3! pt-1.5! pb-3!">
          <ReplayProgress replay={replay} />
        </Card>
      ))}
    </div>
  );
}

function GroupView({ group }: { group: GroupDetail }): ReactNode {
  const actions = useGroupActions(group, true, group.can.change);
  const sample = useGroupSample(group).data;
  return (
    <div className="@container">
      <div className="grid grid-cols-1 gap-x-10 gap-y-6 @4xl:grid-cols-[minmax(0,1fr)_21rem] @4xl:grid-rows-[auto_1fr]">
        <Summary group={group} actions={actions} />
        <div className="flex flex-col gap-6 @4xl:row-span-2">
          <Handling group={group} actions={actions} />
          <GroupFacts group={group} />
          <Overrulings group={group} />
          <Notes group={group} />
        </div>
        {group.totalCount > 0 && (
          <div className="flex flex-col gap-6">
            <InCommon group={group} common={sample?.common} />
            <Trend group={group} />
            <div className="grid gap-6 sm:grid-cols-2">
              <SpreadBy group={group} field="type" />
              <SpreadBy group={group} field="status" />
              <Variations group={group} sample={sample} />
            </div>
            <Fingerprint fingerprint={group.fingerprint} />
            <GroupItems group={group} />
          </div>
        )}
      </div>
      {actions.dialog}
    </div>
  );
}

export function GroupPage({ id }: { id: string }): ReactNode {
  const query = useGroup(id);
  const code = problemOf(query.error)?.code;
  return (
    <>
      <PageHeader
        crumbs={[{ href: '/', label: 'Triage' }]}
        title={`Group ${id}`}
        meta={<CopyButton value={id} label="Copy the group’s id" className="-ml-2" />}
      />
      <PageBody>
        {/* After a lost role or a regrouping, what was loaded before must not stay on show. */}
        {code === 'forbidden' || code === 'not_found' ? (
          <ErrorState error={query.error} />
        ) : (
          <>
            {query.isRefetchError && (
              <Callout tone="warning">This may be out of date: {query.error.message}</Callout>
            )}
            <Loaded query={query} rows={10}>
              {(group) => <GroupView key={group.id} group={group} />}
            </Loaded>
          </>
        )}
      </PageBody>
    </>
  );
}
