import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { useZone } from '@/components/ui/clock';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { formatDuration, formatInstant, formatNumber } from '@/domain/common/format';
import type { Overview, Signals, SignalSeries } from '@/domain/triage/replies';
import { formatClock, roundCount, roundDuration } from './scale';

type Bucket = SignalSeries['buckets'][number];

export interface Series {
  label: string;
  /** Classes that give `bg-current` its colour. */
  colour: string;
  valueOf: (signals: Signals) => number | null;
}

interface ChartProps {
  title: string;
  overview: Overview;
  buckets: Bucket[];
  series: Series[];
  /** Counts are stacked. Other values are drawn one in front of another, the first at the back. */
  unit: 'count' | 'ratio' | 'duration';
  /** Said in place of bars when there are none. */
  empty: string;
}

const TICKS = 4;

function formatValue(value: number | null, unit: ChartProps['unit']): string {
  if (value === null) return '–';
  return unit === 'duration' ? formatDuration(value) : formatNumber(value);
}

function Swatch({ colour }: { colour: string }): ReactNode {
  return <span aria-hidden className={clsx('size-2 shrink-0 rounded-xs bg-current', colour)} />;
}

function Readout({ bucket, series, unit }: ChartProps & { bucket: Bucket }): ReactNode {
  return (
    <>
      <p className="text-ink-faint">From {formatInstant(bucket.at, useZone())}</p>
      {series.map(({ label, colour, valueOf }) => (
        <p key={label} className="flex items-center gap-1.5">
          <Swatch colour={colour} />
          {label}
          <b className="ml-auto pl-3 font-medium">{formatValue(valueOf(bucket), unit)}</b>
        </p>
      ))}
    </>
  );
}

/** The same figures for a keyboard or a screen reader, newest first. */
function Figures({ title, buckets, series, unit }: ChartProps): ReactNode {
  const zone = useZone();
  const filled = buckets.filter((bucket) => series.some(({ valueOf }) => valueOf(bucket)));
  return (
    <Table label={title} className="text-xs">
      <thead>
        <tr>
          <Th>From</Th>
          {series.map(({ label }) => (
            <Th key={label} numeric>
              {label}
            </Th>
          ))}
        </tr>
      </thead>
      <tbody>
        {filled.toReversed().map((bucket) => (
          <Tr key={bucket.at}>
            <Td className="whitespace-nowrap">{formatInstant(bucket.at, zone)}</Td>
            {series.map(({ label, valueOf }) => (
              <Td key={label} numeric className="whitespace-nowrap">
                {formatValue(valueOf(bucket), unit)}
              </Td>
            ))}
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}

function Bars({
  bucket,
  series,
  unit,
  top,
}: ChartProps & { bucket: Bucket; top: number }): ReactNode {
  return series.map(({ label, colour, valueOf }) => {
    const value = valueOf(bucket);
    if (!value) return null;
    return (
      <span
        key={label}
        style={{ height: `${(value / top) * 100}%` }}
        className={clsx(
          'min-h-0.5 bg-current',
          unit !== 'count' && 'absolute right-px bottom-0 left-0',
          colour,
        )}
      />
    );
  });
}

/** One signal over the span, as a bar for each bucket. */
export function Chart(props: ChartProps): ReactNode {
  const { title, overview, buckets, series, unit, empty } = props;
  const zone = useZone();
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const [showsFigures, setShowsFigures] = useState(false);

  const heights = buckets.map((bucket) => {
    const values = series.map(({ valueOf }) => valueOf(bucket) ?? 0);
    return unit === 'count' ? values.reduce((a, b) => a + b, 0) : Math.max(...values);
  });
  const peak = Math.max(...heights);
  const top = unit === 'duration' ? roundDuration(peak) : roundCount(peak);
  const peakAt = formatInstant(buckets[heights.indexOf(peak)]?.at ?? overview.from, zone);
  const summary = peak > 0 ? `Highest at ${peakAt}: ${formatValue(peak, unit)}.` : empty;
  const pointed = pointedAt === null ? undefined : buckets[pointedAt];
  const ticks = buckets.filter((_, index) => index % (buckets.length / TICKS) === 0);

  return (
    <div className="text-2xs">
      <div role="img" aria-label={`${title}. ${summary}`} className="grid grid-cols-[3rem_1fr]">
        <div className="-my-2 flex flex-col justify-between pr-1.5 text-right whitespace-nowrap text-ink-faint">
          {peak > 0 &&
            [top, top / 2, 0].map((value) => (
              <span key={value}>{value && formatValue(value, unit)}</span>
            ))}
        </div>
        <div
          onPointerLeave={() => setPointedAt(null)}
          className="relative flex h-28 border-y border-b-line-strong"
        >
          {peak > 0 ? (
            <span className="absolute inset-x-0 top-1/2 border-t" />
          ) : (
            <p className="m-auto px-2 text-center text-xs text-ink-faint">{empty}</p>
          )}
          {peak > 0 &&
            buckets.map((bucket, index) => (
              <div
                key={bucket.at}
                onPointerMove={() => setPointedAt(index)}
                className="relative flex min-w-0 flex-1 flex-col-reverse pr-px hover:bg-hover"
              >
                <Bars {...props} bucket={bucket} top={top} />
              </div>
            ))}
          {pointed && (
            <div
              className={clsx(
                'pointer-events-none absolute top-1 overlay px-2 py-1.5 text-xs',
                buckets.indexOf(pointed) < buckets.length / 2 ? 'right-0' : 'left-0',
              )}
            >
              <Readout {...props} bucket={pointed} />
            </div>
          )}
        </div>
        <div className="col-start-2 flex text-ink-faint">
          {ticks.map(({ at }) => (
            <span key={at} className="flex-1 border-l pt-1 pl-1 whitespace-nowrap">
              {formatClock(at, zone, overview.span === '7d')}
            </span>
          ))}
        </div>
      </div>
      <div className="mt-1 flex min-h-6 flex-wrap items-center gap-x-3 text-ink-faint sm:pl-12">
        {series.map(({ label, colour }) => (
          <span key={label} className="flex items-center gap-1">
            <Swatch colour={colour} /> {label}
          </span>
        ))}
        {peak > 0 && (
          <button
            type="button"
            aria-expanded={showsFigures}
            onClick={() => setShowsFigures(!showsFigures)}
            className="ml-auto h-6 hover:text-ink"
          >
            {showsFigures ? 'Hide' : 'Show'} table
          </button>
        )}
      </div>
      {showsFigures && peak > 0 && <Figures {...props} />}
    </div>
  );
}
