'use client';

import { useQuery } from '@tanstack/react-query';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { StaleNotice } from '@/components/batches/stale-notice';
import { SilentCollectors } from '@/components/collectors/silent-collectors';
import { Select } from '@/components/ui/input';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Segmented, Tabs } from '@/components/ui/tabs';
import { canAnywhere } from '@/domain/access/abilities';
import { formatNumber } from '@/domain/common/format';
import type { Destination } from '@/domain/setup/destination-replies';
import { DEFAULT_SPAN, SPAN_NAMES, TRAFFICS, type Traffic } from '@/domain/triage/overview';
import type { Overview } from '@/domain/triage/replies';
import { Backlog } from './backlog';
import { BatchList } from './batch-lists';
import { CompletionSignal } from './completion-signal';
import { Resolution } from './resolution';
import { AgeSignal, AttemptsSignal, ExhaustionSignal } from './signals';
import { SPAN_TEXT, TRAFFIC_TEXT } from './words';

const REFRESH_MS = 5000;

/** The span and the destination are judged by the API, so that a bad one is an error. */
const PARSERS = {
  span: parseAsString.withDefault(DEFAULT_SPAN),
  destination: parseAsString,
  traffic: parseAsStringLiteral(TRAFFICS),
};

/** A team with no endpoint lands on what it does have. */
function firstWithData({ waiting, live, reported, replay }: Overview): Traffic {
  if (live.total.count + waiting.count > 0) return 'live';
  return reported.total.count === 0 && replay.total.count > 0 ? 'replay' : 'reported';
}

interface SignalsProps {
  overview: Overview;
  chosen: Traffic | null;
  onChoose: (traffic: Traffic) => void;
}

function Signals({ overview, chosen, onChoose }: SignalsProps): ReactNode {
  // Settled once, so that an arrival does not switch the view under its reader.
  const [initial] = useState(() => firstWithData(overview));
  const props = { overview, traffic: chosen ?? initial };
  return (
    <div className="flex flex-col gap-4">
      <Tabs
        label="Whose attempts"
        value={props.traffic}
        onChange={onChoose}
        options={TRAFFICS.map((value) => ({
          value,
          label: TRAFFIC_TEXT[value].label,
          count: formatNumber(overview[value].total.count),
        }))}
        className="-mt-2 border-b"
      />
      <div className="grid gap-4 md:grid-cols-2">
        <AgeSignal {...props} />
        <AttemptsSignal {...props} />
        <ExhaustionSignal {...props} />
        <CompletionSignal {...props} />
      </div>
    </div>
  );
}

export function OverviewPage(): ReactNode {
  const [{ span, destination, traffic }, choose] = useQueryStates(PARSERS, { history: 'push' });
  const query = useQuery({
    queryKey: ['overview', span, destination],
    queryFn: ({ signal }) => api.get<Overview>('/overview', { span, destination }, signal),
    refetchInterval: REFRESH_MS,
  });
  const listed = useWholeList<Destination>(['destinations'], '/destinations').data ?? [];
  const slugs = new Set([...listed.map(({ slug }) => slug), ...(destination ? [destination] : [])]);
  const approves = canAnywhere(useMe(), 'approve');

  return (
    <>
      <PageHeader
        title="Overview"
        actions={
          <>
            <Select
              aria-label="Destination"
              value={destination ?? ''}
              onChange={(event) => void choose({ destination: event.target.value || null })}
              className="w-44"
            >
              <option value="">All destinations</option>
              {[...slugs].map((slug) => (
                <option key={slug}>{slug}</option>
              ))}
            </Select>
            <Segmented
              label="Span"
              value={span}
              onChange={(value) => void choose({ span: value })}
              options={SPAN_NAMES.map((value) => ({ value, label: SPAN_TEXT[value] }))}
            />
          </>
        }
      />
      <PageBody>
        <StaleNotice query={query} />
        <SilentCollectors />
        <Loaded query={query} rows={12}>
          {(overview) => (
            <Signals
              key={`${span} ${destination}`}
              overview={overview}
              chosen={traffic}
              onChoose={(value) => void choose({ traffic: value })}
            />
          )}
        </Loaded>
        {query.data && <Resolution resolution={query.data.resolution} />}
        <div className="grid items-start gap-x-4 gap-y-6 md:grid-cols-2">
          <Backlog by="category" destination={destination} />
          <Backlog by="owner" destination={destination} />
          <BatchList name="running" destination={destination} />
          {approves && <BatchList name="approvals" destination={destination} />}
        </div>
      </PageBody>
    </>
  );
}
