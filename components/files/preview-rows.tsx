import type { ReactNode } from 'react';
import type { Preview } from '@/components/queries/files';
import { Callout } from '@/components/ui/callout';
import { ExactText } from '@/components/ui/exact-text';
import { Card, Section } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { formatBytes, formatNumber, plural } from '@/domain/common/format';
import { createTally, noteUnusedKeys } from '@/domain/files/import-file';
import { warnOfColumns, warnOfNotes } from '@/domain/files/import-words';
import type { GoodRow, Row } from '@/domain/files/row';
import { inspectBody } from '@/domain/payloads/body';
import { Warnings, withoutFlags } from './notices';

/** Of good rows, and of bad ones. */
const ROWS_SHOWN = 8;
const CHARACTERS_SHOWN = 120;

function ReportCells({ report: { destination, event, failure } }: GoodRow): ReactNode {
  const failedAt = failure.lastAttemptAt ?? failure.firstAttemptAt;
  const body = event.body && inspectBody(event.body).text?.slice(0, CHARACTERS_SHOWN);
  return (
    <>
      <Td className="max-w-36 truncate">{destination}</Td>
      <Td className="max-w-52 truncate font-mono text-xs">
        <span className="text-ink-faint">
          <ExactText>{event.source}</ExactText>/
        </span>
        <ExactText>{event.id}</ExactText>
      </Td>
      <Td className="max-w-36 truncate text-ink-muted">{event.type}</Td>
      <Td className="max-w-56 truncate">
        {[failure.status, failure.message?.slice(0, CHARACTERS_SHOWN)].filter(Boolean).join(' ')}
      </Td>
      <Td numeric>{failure.attempts !== null && formatNumber(failure.attempts)}</Td>
      <Td className="text-ink-muted">{failedAt && <Time at={failedAt.toISOString()} exact />}</Td>
      <Td className="w-full max-w-0 min-w-40 truncate font-mono text-xs text-ink-muted">
        {event.body && (body ?? `Binary, ${formatBytes(event.body.length)}`)}
      </Td>
    </>
  );
}

function RowsTable({ rows }: { rows: Row[] }): ReactNode {
  return (
    <Card flush>
      <Table
        label="First rows"
        head={
          <>
            <Th numeric>Line</Th>
            <Th>Destination</Th>
            <Th>Event</Th>
            <Th>Type</Th>
            <Th>Failure</Th>
            <Th numeric>Attempts</Th>
            <Th>Latest attempt</Th>
            <Th>Body</Th>
          </>
        }
      >
        {rows.map((row, index) => (
          <Tr key={index}>
            <Td numeric className="text-ink-faint">
              {row.line}
            </Td>
            {'report' in row ? (
              <ReportCells {...row} />
            ) : (
              <Td colSpan={7} className="text-danger">
                {withoutFlags(row.message)}
              </Td>
            )}
          </Tr>
        ))}
      </Table>
    </Card>
  );
}

export function PreviewRows({ preview }: { preview: Preview }): ReactNode {
  const { rows, isWhole, stopped, columns } = preview;
  const good = rows.filter((row) => 'report' in row);
  const bad = rows.filter((row) => 'message' in row);
  const shown = new Set([...good.slice(0, ROWS_SHOWN), ...bad.slice(0, ROWS_SHOWN)]);
  const tally = createTally();
  for (const note of good.flatMap((row) => row.notes)) tally.notes[note] += 1;
  for (const row of good) noteUnusedKeys(tally, row);

  const read = `${isWhole ? 'The file has' : 'The start of the file has'} ${plural(good.length, 'good row')}`;
  const counts = bad.length > 0 ? `${read} and ${plural(bad.length, 'bad one')}.` : `${read}.`;
  return (
    <Section title="Preview" description={(rows.length > 0 || isWhole) && counts}>
      {stopped && <Callout tone="danger">{withoutFlags(stopped)}</Callout>}
      {rows.length > 0 && (
        <>
          <Warnings warnings={[...warnOfColumns(columns), ...warnOfNotes(tally)]} />
          <RowsTable rows={rows.filter((row) => shown.has(row))} />
        </>
      )}
    </Section>
  );
}
