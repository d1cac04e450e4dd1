import type { ReactNode } from 'react';
import { eventsHref } from '@/components/links/events';
import { openItemsHref } from '@/components/links/overview';
import { OUTCOME_TEXT } from '@/components/ui/tone';
import { formatNumber } from '@/domain/common/format';
import type { Signals } from '@/domain/triage/replies';
import { Chart } from './chart';
import { SignalCard, type Figure } from './signal-card';
import type { SignalProps } from './signals';
import { TRAFFIC_TEXT } from './words';

type Result = keyof Signals['completion'];

const RESULTS: Record<Result, string> = {
  confirmed: 'Confirmed',
  accepted: 'Only accepted',
  failed: 'Failed in processing',
  unknown: 'Never confirmed',
};
const ORDER = Object.keys(RESULTS) as Result[];

export function CompletionSignal({ overview, traffic }: SignalProps): ReactNode {
  const sent = traffic === 'live' ? 'live' : 'replay';
  const { total, buckets } = overview[sent];
  const { confirmed, accepted, failed, unknown } = total.completion;
  const { unconfirmed, capped } = overview.waiting;

  const expected = confirmed + failed + unknown;
  let headline: Figure | null = null;
  if (expected > 0) {
    headline = {
      // Rounded down, so that one loss among many never reads as 100%.
      value: `${formatNumber(Math.floor((confirmed * 1000) / expected) / 10)}%`,
      label: `confirmed, of ${formatNumber(expected)} that needed a confirmation`,
    };
  } else if (accepted > 0) {
    headline = {
      value: formatNumber(accepted),
      label: 'accepted; their receivers do not report on processing',
    };
  }

  const shown = expected > 0 ? ORDER.filter((result) => total.completion[result] > 0) : [];
  return (
    <SignalCard
      title="Processing completion"
      meaning={TRAFFIC_TEXT[traffic].completion}
      headline={headline}
      related={
        failed + unknown > 0 && {
          label: 'Open dead letters that were accepted, but not confirmed',
          href: openItemsHref(overview.destination, 'stop:processing_failed,not_confirmed'),
        }
      }
      details={[
        sent === 'live' && {
          value: formatNumber(unconfirmed, capped),
          label: 'awaiting confirmation',
          href: eventsHref({ destination: overview.destination, state: 'unconfirmed' }),
        },
        ...shown.map((result) => ({
          value: formatNumber(total.completion[result]),
          label: RESULTS[result].toLowerCase(),
          colour: OUTCOME_TEXT[result],
        })),
      ]}
    >
      <Chart
        title="Processing completion"
        unit="count"
        series={ORDER.map((result) => ({
          label: RESULTS[result],
          // Paler, because it says less than a confirmation, whose colour is close.
          colour: result === 'accepted' ? 'text-accepted/50' : OUTCOME_TEXT[result],
          valueOf: ({ completion }) => completion[result],
        }))}
        empty="No receiver took anything in this span"
        {...{ overview, buckets }}
      />
    </SignalCard>
  );
}
