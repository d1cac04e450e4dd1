'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useNow, useZone } from '@/components/ui/clock';
import { Card, Section } from '@/components/ui/section';
import { formatRate, topRateOf, waitOf } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { formatInstant, formatNumber, plural } from '@/domain/common/format';

/** A short run is drawn on this many seconds, so that its bars keep a sensible width. */
const MIN_SECONDS = 40;
/** A cap further above the traffic than this would flatten the bars, and is only named. */
const MAX_HEADROOM = 4;

function Limit({ share, label, end }: { share: number; label: string; end?: boolean }): ReactNode {
  return (
    <div
      style={{ bottom: `${share * 100}%` }}
      className={clsx(
        'pointer-events-none absolute inset-x-0 border-b border-dashed border-control text-2xs text-ink-faint',
        end && 'text-right',
      )}
    >
      <span className="rounded-sm bg-surface px-1">{label}</span>
    </div>
  );
}

/** Attempts in each second, against the batch's top rate and the destination's cap. */
export function RateChart({ batch }: { batch: BatchDetail }): ReactNode {
  const zone = useZone();
  const now = useNow();
  const { throughput } = batch;
  const [first] = throughput;
  if (!first || waitOf(batch, now) === 'start') return null;

  const cap = batch.target.maxRatePerSecond;
  const top = topRateOf(batch);
  const peak = Math.max(...throughput.map(({ sent }) => sent));
  const reach = Math.max(1, peak, top ?? 0);
  const drawsCap = cap !== null && cap <= reach * MAX_HEADROOM;
  const ceiling = drawsCap ? Math.max(reach, cap) : reach;
  const seconds = Math.max(MIN_SECONDS, throughput.length);
  const isCut = Date.parse(first.at) > Date.parse(batch.startedAt ?? first.at);
  const percent = (count: number): string => `${(count / ceiling) * 100}%`;
  const summary = `Peak ${formatRate(peak)} · ${cap === null ? 'no cap' : `cap ${formatRate(cap)}, shared with other traffic`}`;

  return (
    <Section
      title="Attempts per second"
      actions={<span className="text-xs text-ink-faint">{summary}</span>}
    >
      <Card className="pt-7 pb-2">
        <div
          role="img"
          aria-label={`Attempts over ${plural(throughput.length, 'second')}. ${summary}`}
          className="relative flex h-24 border-b border-line-strong"
        >
          {throughput.map(({ at, sent, failed }) => (
            <div
              key={at}
              title={`${formatInstant(at, zone)}: ${formatNumber(sent)} sent, ${formatNumber(failed)} failed`}
              style={{ width: `${100 / seconds}%` }}
              className="flex flex-col justify-end pr-px hover:bg-hover"
            >
              <div style={{ height: percent(failed) }} className="bg-failed" />
              <div style={{ height: percent(sent - failed) }} className="bg-accent-solid" />
            </div>
          ))}
          {drawsCap && <Limit share={cap / ceiling} label={`Cap ${formatRate(cap)}`} end />}
          {top !== null && top !== cap && (
            <Limit share={top / ceiling} label={`Top rate ${formatRate(top)}`} />
          )}
        </div>
        <div className="mt-1.5 flex flex-wrap items-center gap-x-3 text-2xs text-ink-faint">
          <span className="mr-auto">
            {isCut ? `The last ${plural(throughput.length, 'second')}, from` : 'From'}{' '}
            {formatInstant(first.at, zone)}
          </span>
          <span className="flex items-center gap-1">
            <span className="size-2 rounded-xs bg-accent-solid" /> Succeeded
          </span>
          <span className="flex items-center gap-1">
            <span className="size-2 rounded-xs bg-failed" /> Failed
          </span>
        </div>
      </Card>
    </Section>
  );
}
