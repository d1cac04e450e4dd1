import type { ReactNode } from 'react';
import { useNow } from '@/components/ui/clock';
import { Card, Section } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { formatNumber } from '@/domain/common/format';
import type { EndpointDetail, RefusalCause } from '@/domain/setup/replies';

type Refusals = EndpointDetail['refusals'];

const HOUR_MS = 3_600_000;

const CAUSE_TEXT: Record<RefusalCause, { label: string; help: string }> = {
  signature: {
    label: 'Wrong signature or secret',
    help: '401 · Compare the sender’s secret with ours',
  },
  timestamp: { label: 'Signed time out of tolerance', help: '401 · Check both clocks' },
  envelope: {
    label: 'Bad envelope',
    help: '400 or 415 · The sender’s log has the reply, with the reason',
  },
  too_large: { label: 'Too large', help: '413 · Over 25 MiB, or 1,000 events in a batch' },
  disabled: { label: 'Endpoint disabled or archived', help: '404' },
  backlog: {
    label: 'Too much waiting',
    help: '503 · Mend or resume the destination, or raise the bound',
  },
  unavailable: {
    label: 'Could not be stored',
    help: '503 · The database was away, or 256 MiB were waiting for it',
  },
};

function total(refusals: Refusals): string {
  return formatNumber(refusals.reduce((sum, { count }) => sum + count, 0));
}

function RefusalTable({ refusals }: { refusals: Refusals }): ReactNode {
  const dayAgo = useNow() - 25 * HOUR_MS;
  const latest = refusals.filter(
    (row) => row === refusals.find(({ cause }) => cause === row.cause),
  );
  return (
    <Table
      label="Refusals"
      head={
        <>
          <Th>Cause</Th>
          <Th numeric>24 h</Th>
          <Th numeric>7 days</Th>
          <Th>Latest</Th>
        </>
      }
    >
      {latest.map(({ cause, lastAt }) => {
        const own = refusals.filter((row) => row.cause === cause);
        return (
          <Tr key={cause}>
            <Td className="w-full">
              <p>{CAUSE_TEXT[cause].label}</p>
              <p className="text-xs text-ink-faint">{CAUSE_TEXT[cause].help}</p>
            </Td>
            <Td numeric>{total(own.filter(({ hour }) => Date.parse(hour) > dayAgo))}</Td>
            <Td numeric>{total(own)}</Td>
            <Td>
              <Time at={lastAt} />
            </Td>
          </Tr>
        );
      })}
    </Table>
  );
}

export function RefusalCounts({ refusals }: { refusals: Refusals }): ReactNode {
  return (
    <Section title="Refusals" description="Only counted. Nothing that these requests held is kept.">
      <Card flush>
        {refusals.length > 0 ? (
          <RefusalTable refusals={refusals} />
        ) : (
          <p className="p-3 text-ink-faint">No request was refused in the last 7 days.</p>
        )}
      </Card>
    </Section>
  );
}
