import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import type { FileImport, Progress } from '@/components/queries/files';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { formatNumber, plural } from '@/domain/common/format';
import type { ImportTally } from '@/domain/files/import-file';
import { describeTally, warnOfTally } from '@/domain/files/import-words';
import { Warnings, withoutFlags } from './notices';

function BadRows({ tally: { bad, badRows } }: { tally: ImportTally }): ReactNode {
  return (
    <div className="rounded-md border *:first:max-h-64">
      <Table
        label="Bad rows"
        head={
          <>
            <Th numeric className="w-16">
              Line
            </Th>
            <Th>Why it is left out</Th>
          </>
        }
      >
        {badRows.map(({ line, message }, index) => (
          <Tr key={index}>
            <Td numeric className="text-ink-faint">
              {line}
            </Td>
            <Td className="wrap-anywhere">{withoutFlags(message)}</Td>
          </Tr>
        ))}
      </Table>
      {bad > badRows.length && (
        <p className="border-t px-3 py-2 text-ink-faint">
          And {formatNumber(bad - badRows.length)} more. <code>nixie import --dry-run</code> lists
          them all.
        </p>
      )}
    </div>
  );
}

function titleOf({ dryRun, tally }: Progress, isRunning: boolean, failed: boolean): string {
  if (isRunning) return dryRun ? 'Checking…' : 'Importing…';
  if (dryRun) return 'Dry run: nothing was stored';
  const changed = tally.added + tally.mended + tally.reopened;
  if (tally.created === 0 && changed > 0 && !failed && !tally.stopped)
    return `Updated from ${plural(changed, 'row')}`;
  const imported = plural(tally.created, 'dead letter');
  return failed || tally.stopped ? `Stopped after importing ${imported}` : `Imported ${imported}`;
}

export function Outcome({
  progress,
  isRunning,
  isStopAsked,
  error,
}: FileImport & { progress: Progress }): ReactNode {
  const { tally, dryRun, share } = progress;
  const percent = Math.floor(share * 100);
  const stopped = error?.message ?? tally.stopped;
  return (
    <Card role="region" aria-label="Outcome" className="flex flex-col gap-3">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1">
        <p role="status" className="text-base font-semibold">
          {titleOf(progress, isRunning, error !== null)}
        </p>
        <p className="text-ink-muted">
          {plural(tally.rows, 'row')} read: {describeTally(tally)}
        </p>
      </div>
      {isRunning ? (
        <div
          role="progressbar"
          aria-label="Read so far"
          aria-valuenow={percent}
          className="h-2 overflow-hidden rounded-full bg-hover"
        >
          <div className="h-full bg-accent-solid" style={{ width: `${percent}%` }} />
        </div>
      ) : (
        <>
          {!dryRun && tally.destinations.length > 0 && (
            <p className="flex flex-wrap gap-x-4 gap-y-1">
              {tally.destinations.map(({ destination }) => (
                <Link
                  key={destination}
                  href={deadLettersHref(`destination:${destination} state:open`)}
                  className="link"
                >
                  See the dead letters at {destination}
                </Link>
              ))}
            </p>
          )}
          {stopped && (
            <Callout
              tone={isStopAsked && error === null ? 'neutral' : 'danger'}
              title={withoutFlags(stopped)}
            >
              {tally.rows > 0 && `The last row read is at line ${formatNumber(tally.lastLine)}. `}
              Importing the file again adds no duplicates.
            </Callout>
          )}
          <Warnings warnings={warnOfTally(tally, dryRun)} />
          {tally.bad > 0 && <BadRows tally={tally} />}
        </>
      )}
    </Card>
  );
}
